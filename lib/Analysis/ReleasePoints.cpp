#include "Analysis/ReleasePoints.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenure {

using Span = std::pair<Point, Point>;

/// The first span that ends at or after `point`.
template <typename Spans>
static auto findSpan(Spans &spans, Point point) {
  return llvm::partition_point(
      spans, [&](const Span &span) { return span.second < point; });
}

LiveRange::LiveRange(const FlowGraph &graph, Value value)
    : LiveRange(graph, graph.getDefinition(value)) {
  for (Operation *user : value.getUsers())
    if (graph.contains(user))
      addUse(graph.at(user));
}

bool LiveRange::contains(Point point) const {
  const auto *span = findSpan(spans, point);
  return span != spans.end() && span->first <= point;
}

void LiveRange::addSpan(Point first, Point last) {
  auto *begin = findSpan(spans, first ? first - 1 : 0), *end = begin;
  for (; end != spans.end() && end->first <= last + 1; ++end) {
    first = std::min(first, end->first);
    last = std::max(last, end->second);
  }
  spans.insert(spans.erase(begin, end), {first, last});
}

void LiveRange::addUse(Point use) {
  use = graph->lift(use, definition);
  if (use < definition || contains(use))
    return;
  lastUses.push_back(use);
  unsigned definingNode = graph->getNodeIndex(definition);
  SmallVector<Point> worklist{use};
  while (!worklist.empty()) {
    Point point = worklist.pop_back_val();
    if (point < definition || contains(point))
      continue;
    frontier.push_back(graph->getNodeIndex(point));
    unsigned first = *llvm::lower_bound(
        graph->getChain(graph->getNodeAt(point)), definingNode);
    if (first == definingNode) {
      addSpan(definition, point);
      continue;
    }
    addSpan(graph->getNode(first).begin, point);
    for (unsigned predecessor : graph->getNode(first).predecessors)
      worklist.push_back(graph->getNode(predecessor).end);
  }
}

void LiveRange::outlive(const LiveRange &other) {
  // Later uses go first, so that those which they imply are not recorded.
  auto uses = other.lastUses;
  llvm::sort(uses, std::greater<>());
  for (Point use : uses)
    addUse(use);
}

bool LiveRange::isLiveInto(unsigned node) const {
  Point begin = graph->getNode(node).begin;
  return begin != definition && contains(begin);
}

bool LiveRange::isLiveAfter(Operation *op) const {
  Point point = graph->during(op);
  return graph->lift(point, definition) != point || contains(point);
}

bool LiveRange::isLiveOnEdge(Operation *op, unsigned exit) const {
  Point point = graph->at(op);
  if (graph->lift(point, definition) != point)
    return true;
  return llvm::any_of(graph->getNodeAt(point).successors,
                      [&](FlowGraph::Edge edge) {
                        return edge.exit == exit && isLiveInto(edge.target);
                      });
}

static ReleasePoint getStartOf(const FlowGraph::Node &node) {
  return node.selection ? ReleasePoint::after(node.selection)
                        : ReleasePoint::atStart(node.block);
}

SmallVector<ReleasePoint, 2> LiveRange::getReleasePoints(
    function_ref<bool(const ReleasePoint &)> isHandedOn) const {
  auto nodes = frontier;
  nodes.push_back(graph->getNodeIndex(definition));
  llvm::sort(nodes);
  nodes.erase(llvm::unique(nodes), nodes.end());

  SmallVector<ReleasePoint, 2> points;
  auto isWanted = [&](const ReleasePoint &point) {
    return !isHandedOn || !isHandedOn(point);
  };
  auto add = [&](const ReleasePoint &point) {
    if (isWanted(point))
      points.push_back(point);
  };
  llvm::SmallMapVector<unsigned, SmallVector<ReleasePoint, 2>, 2> edgesInto;
  for (unsigned index : nodes) {
    const FlowGraph::Node &node = graph->getNode(index);
    Point last = std::min(
        node.end, findSpan(spans, std::max(node.begin, definition))->second);
    Operation *op = graph->getOp(last);
    if (!op || op != node.branch) {
      add(op ? ReleasePoint::after(op) : getStartOf(node));
      continue;
    }
    if (node.successors.empty() && op->getNumSuccessors() == 0)
      add(ReleasePoint::onEdge(op, 0));
    for (FlowGraph::Edge edge : node.successors) {
      ReleasePoint point = ReleasePoint::onEdge(op, edge.exit);
      if (!isLiveInto(edge.target) && isWanted(point))
        edgesInto[edge.target].push_back(point);
    }
  }
  for (auto &[target, edges] : edgesInto) {
    const FlowGraph::Node &node = graph->getNode(target);
    if (edges.size() == node.predecessors.size())
      points.push_back(getStartOf(node));
    else
      llvm::append_range(points, edges);
  }
  return points;
}

Operation *splitEdge(Operation *branch, unsigned exit) {
  Block *target = branch->getSuccessor(exit);
  OpBuilder builder(branch->getContext());
  Block *block = builder.createBlock(target);
  branch->setSuccessor(block, exit);
  auto interface = dyn_cast<BranchOpInterface>(branch);
  if (!interface ||
      interface.getSuccessorOperands(exit).getProducedOperandCount() != 0) {
    for (BlockArgument argument : target->getArguments())
      block->addArgument(argument.getType(), argument.getLoc());
    return cf::BranchOp::create(builder, branch->getLoc(), target,
                                block->getArguments());
  }
  SuccessorOperands operands = interface.getSuccessorOperands(exit);
  auto jump = cf::BranchOp::create(builder, branch->getLoc(), target,
                                   operands.getForwardedOperands());
  operands.erase(0, operands.size());
  return jump;
}

/// The block of a region of an scf.if, affine.if or other selection.
static Block *getOrCreateBlock(Operation *selection, unsigned index) {
  Region &region = selection->getRegion(index);
  if (region.empty()) {
    OpBuilder builder(selection->getContext());
    builder.createBlock(&region);
    if (isa<affine::AffineIfOp>(selection))
      affine::AffineYieldOp::create(builder, selection->getLoc());
    else
      scf::YieldOp::create(builder, selection->getLoc());
  }
  return &region.front();
}

void ReleaseInserter::setInsertionPoint(OpBuilder &builder,
                                        const ReleasePoint &point) {
  if (point.kind == ReleasePoint::Kind::AfterOp)
    return builder.setInsertionPointAfter(point.op);
  if (point.kind == ReleasePoint::Kind::BlockStart)
    return builder.setInsertionPointToStart(point.block);
  if (isSelection(point.op))
    return builder.setInsertionPointToStart(
        getOrCreateBlock(point.op, point.exit));
  if (point.op->getNumSuccessors() == 0 || isa<cf::BranchOp>(point.op))
    return builder.setInsertionPoint(point.op);
  Operation *&jump = splitEdges[{point.op, point.exit}];
  if (!jump) {
    Block *target = point.op->getSuccessor(point.exit);
    if (target->hasOneUse())
      return builder.setInsertionPointToStart(target);
    jump = splitEdge(point.op, point.exit);
  }
  builder.setInsertionPoint(jump);
}

} // namespace tenure
