#include "Analysis/Completion.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

Operation *getEnclosingTask(Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isa<async::ExecuteOp, async::FuncOp>(op));
  return op;
}

static bool isCountedLoop(Operation *op) {
  return isa<scf::ForOp, affine::AffineForOp>(op);
}

CompletionAnalysis::CompletionAnalysis(const FlowGraph &graph,
                                       bool tasksMayFail)
    : graph(graph), tasksMayFail(tasksMayFail) {
  // A handle's completion rests on those of handles at later points.
  auto visitAll = [&](ValueRange values) {
    for (Value value : values)
      if (isAsyncHandle(value.getType()))
        visit(value);
  };
  for (const FlowGraph::Node &node : llvm::reverse(graph.getNodes())) {
    for (Operation *op : llvm::reverse(graph.getOps(node)))
      if (!isSelection(op))
        visitAll(op->getResults());
    visitAll(node.selection ? ValueRange(node.selection->getResults())
                            : ValueRange(node.block->getArguments()));
  }
}

bool CompletionAnalysis::isWait(Operation *op) const {
  return isa<async::AwaitOp, async::AwaitAllOp>(op) ||
         (isa<async::RuntimeAwaitOp>(op) && !tasksMayFail);
}

/// Waits in the scope of `from` come first, then those further out, then
/// yields.
bool CompletionAnalysis::isBetter(const Completion &a, const Completion &b,
                                  Point from) const {
  auto rank = [&](const Completion &completion) {
    Point point = graph.at(completion.op);
    return std::tuple(!isWait(completion.op), point < from, point);
  };
  return rank(a) < rank(b);
}

void CompletionAnalysis::visit(Value handle) {
  Point definition = graph.getDefinition(handle);
  std::optional<Completion> best;
  for (OpOperand &use : handle.getUses()) {
    std::optional<Completion> found = throughUse(use, definition);
    if (found && (!best || isBetter(*found, *best, definition)))
      best = found;
  }
  if (!best)
    return;
  best->start = std::min(best->start, definition);
  nearest.insert({handle, *best});
}

std::optional<Completion> CompletionAnalysis::throughUse(OpOperand &use,
                                                         Point definition) {
  Operation *user = use.getOwner();
  auto isSure = [&](Operation *op) {
    return graph.contains(op) && graph.isPaired(definition, graph.at(op));
  };
  Operation *parent = user->getParentOp();
  if (isWait(user) && isa<async::ExecuteOp>(parent) && isSure(parent))
    return getFirst(parent->getResults());
  if (!isSure(user))
    return std::nullopt;
  if (isWait(user) || user->hasTrait<OpTrait::ReturnLike>())
    return Completion{user, use.getOperandNumber(), definition};
  if (isa<async::ExecuteOp>(user))
    return getFirst(user->getResults());
  if (isa<async::AddToGroupOp, async::RuntimeAddToGroupOp>(user) &&
      use.getOperandNumber() == 0)
    return throughGroup(user);
  if (isCountedLoop(user)) {
    unsigned fromEnd = user->getNumOperands() - use.getOperandNumber();
    OpResult result = user->getResult(user->getNumResults() - fromEnd);
    if (isChained(user, result.getResultNumber()))
      return getFirst(result);
  }
  return std::nullopt;
}

std::optional<Completion> CompletionAnalysis::throughGroup(Operation *add) {
  Value group = add->getOperand(1);
  auto [entry, isNew] = groupWaits.try_emplace(group);
  if (isNew) {
    for (Operation *user : group.getUsers())
      if (isWait(user) && graph.contains(user))
        entry->second.push_back(user);
    llvm::sort(entry->second, [&](Operation *a, Operation *b) {
      return graph.at(a) < graph.at(b);
    });
  }
  Point created = graph.getDefinition(group), added = graph.at(add);
  for (Operation *wait : entry->second) {
    Point waited = graph.at(wait);
    if (graph.isPaired(added, waited))
      return Completion{wait, 0, added};
    if (graph.isPaired(created, waited) &&
        graph.lift(added, created) < waited &&
        getEnclosingTask(add) == getEnclosingTask(wait))
      return Completion{wait, 0, created};
  }
  return std::nullopt;
}

std::optional<Completion>
CompletionAnalysis::getFirst(ValueRange handles) const {
  std::optional<Completion> best;
  for (Value handle : handles) {
    auto found = nearest.find(handle);
    if (found != nearest.end() &&
        (!best || isBetter(found->second, *best, graph.getDefinition(handle))))
      best = found->second;
  }
  return best;
}

/// Whether each handle in a lane is ready by the time that the next one is.
bool CompletionAnalysis::isChained(Operation *loop, unsigned lane) const {
  Block &body = loop->getRegion(0).front();
  std::optional<Completion> carried = getFirst(body.getArgument(lane + 1));
  return carried && carried->op->getBlock() == &body &&
         (isWait(carried->op) || carried->result == lane);
}

std::optional<Completion>
CompletionAnalysis::leaveRegions(std::optional<Completion> inner) const {
  while (inner && !isWait(inner->op) && !isa<func::ReturnOp>(inner->op)) {
    Operation *parent = inner->op->getParentOp();
    if (!isSelection(parent) &&
        !(isCountedLoop(parent) && isChained(parent, inner->result)))
      return std::nullopt;
    inner = getFirst(parent->getResult(inner->result));
    if (inner)
      inner->start = std::min(inner->start, graph.at(parent));
  }
  return inner;
}

std::optional<Completion> CompletionAnalysis::ofHandle(Value handle) const {
  return leaveRegions(getFirst(handle));
}

std::optional<Completion> CompletionAnalysis::ofTask(Operation *task) const {
  return leaveRegions(getFirst(task->getResults()));
}

} // namespace tenure
