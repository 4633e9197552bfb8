#include "Fusion/Graph.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tenure::nest {

/// Bound the work for one merge, which keeps fusion linear in the block.
static constexpr size_t maxFollowers = 64, maxFellows = 2;

using NodeId = DependenceGraph::NodeId;

void DependenceGraph::forEachResource(
    const Node &node, function_ref<void(Resource, bool)> visit) {
  auto use = [&](Value value) {
    if (value && value.getParentBlock() == &model.block)
      visit({worldArray, value}, false);
  };
  auto useSymbols = [&](const Expr &expr) {
    model.space.anyLeaf(
        expr, [&](VarId var) { return use(model.space[var].value), false; });
  };
  // An op that is kept needs the views and indices that were looked through.
  if (node.origin) {
    node.origin->walk(
        [&](Operation *op) { llvm::for_each(op->getOperands(), use); });
    for (Value result : node.origin->getResults())
      visit({worldArray, result}, true);
  }
  forEachExpr(node, useSymbols);
  forEachStatement(node, [&](const Statement &statement) {
    for (const Step &step : statement.steps)
      if (step.kind == Step::Kind::Outer)
        use(step.value);
    if (statement.kind == Statement::Kind::Export)
      visit({worldArray, statement.values[0]}, true);
  });
  forEachAccess(node, [&](const Access &access, bool isWrite) {
    const Array &array = model.arrays[access.array];
    visit({array.overlapClass, {}}, isWrite);
    if (array.isShared)
      visit({worldArray, {}}, false);
    use(array.buffer);
    if (array.isLocal)
      llvm::for_each(array.shape, useSymbols);
  });
}

NodeId DependenceGraph::findLeader(NodeId id) {
  while (vertices[id].leader != id)
    id = vertices[id].leader = vertices[vertices[id].leader].leader;
  return id;
}

void DependenceGraph::addEdge(NodeId from, NodeId to) {
  Vertex &source = vertices[from = findLeader(from)];
  if (from == to ||
      (!source.successors.empty() && source.successors.back() == to))
    return;
  source.successors.push_back(to);
  if (source.node.asLoop())
    vertices[to].loopsBefore.push_back(from);
}

NodeId DependenceGraph::add(Node node) {
  NodeId id = vertices.size();
  vertices.push_back({std::move(node), nextPosition++, id});
  llvm::SmallMapVector<Resource, bool, 8> isWritten;
  forEachResource(vertices[id].node, [&](Resource resource, bool isWrite) {
    isWritten[resource] |= isWrite;
  });
  for (auto [resource, isWrite] : isWritten) {
    History &history = histories[resource];
    if (history.writer)
      addEdge(*history.writer, id);
    if (isWrite) {
      for (NodeId reader : std::exchange(history.readers, {}))
        addEdge(reader, id);
      history.writer = id;
    } else if (!resource.second) {
      if (resource.first != worldArray)
        llvm::append_range(vertices[id].fellows,
                           ArrayRef(history.readers).take_back(maxFellows));
      history.readers.push_back(id);
    }
  }
  return id;
}

/// Brings `list` up to date with the merges, and returns it, latest first.
SmallVector<NodeId> DependenceGraph::tidy(SmallVectorImpl<NodeId> &list,
                                          NodeId self) {
  for (NodeId &id : list)
    id = findLeader(id);
  llvm::erase(list, self);
  llvm::sort(list, [&](NodeId a, NodeId b) {
    return vertices[a].position > vertices[b].position;
  });
  list.erase(llvm::unique(list), list.end());
  return {list.begin(), list.end()};
}

SmallVector<NodeId> DependenceGraph::getLoopsBefore(NodeId id) {
  return tidy(vertices[id].loopsBefore, id);
}

SmallVector<NodeId> DependenceGraph::getFellowReaders(NodeId id) {
  return llvm::filter_to_vector(
      tidy(vertices[id].fellows, id), [&](NodeId other) {
        return vertices[other].node.asLoop() &&
               vertices[other].position < vertices[id].position;
      });
}

DependenceGraph::Passage DependenceGraph::findPassage(NodeId first,
                                                      NodeId second) {
  llvm::SmallSetVector<NodeId, 16> reached;
  reached.insert(first);
  reached.insert(second);
  for (size_t next = 0; next < reached.size(); ++next) {
    const Vertex &vertex = vertices[reached[next]];
    if (reached.size() > maxFollowers ||
        vertex.successors.size() > 16 * maxFollowers)
      return {Refusal("too many ops between them depend on the first",
                      "move the two loops next to each other")};
    const Statement *statement = vertex.node.asStatement();
    if (vertex.node.isFixed() &&
        (!statement->writes.empty() || !statement->reads.empty()))
      return {Refusal(
          "an op between them frees or uses a buffer that the first touches",
          "move that op after the second loop, or leave a free to Tenure")};
    for (NodeId successor : vertex.successors) {
      successor = findLeader(successor);
      if (successor == second && next >= 2)
        return {"the second needs an op between them that needs the first"};
      reached.insert(successor);
    }
  }
  return {{}, llvm::to_vector(llvm::drop_begin(reached, 2))};
}

void DependenceGraph::merge(NodeId first, NodeId second, Passage passage) {
  Vertex &from = vertices[first], &into = vertices[second];
  from.leader = second;
  llvm::append_range(into.successors, from.successors);
  llvm::append_range(into.loopsBefore, from.loopsBefore);
  tidy(into.successors, second);
  into.position = nextPosition++;
  tidy(passage.followers, second);
  for (NodeId follower : llvm::reverse(passage.followers))
    vertices[follower].position = nextPosition++;
}

std::vector<Node> DependenceGraph::takeNodesInOrder() {
  SmallVector<NodeId> order =
      llvm::to_vector(llvm::seq<NodeId>(vertices.size()));
  std::vector<Node> nodes;
  tidy(order, vertices.size());
  for (NodeId id : llvm::reverse(order))
    nodes.push_back(std::move(vertices[id].node));
  return nodes;
}

} // namespace tenure::nest
