// The dependence graph of a list of siblings. Every op is a node, whether it
// reads, writes, allocates, frees, prints or is unknown; edges are per class of
// overlapping arrays, and per value.

#ifndef TENURE_FUSION_GRAPH_H
#define TENURE_FUSION_GRAPH_H

#include "Polyhedral/Tree.h"
#include "Report/Report.h"

namespace tenure::nest {

class DependenceGraph {
public:
  using NodeId = unsigned;

  /// Whether two nodes can be brought together.
  struct Passage {
    /// Why not.
    Refusal obstacle = {};
    /// The nodes that depend on either, which have to follow both.
    SmallVector<NodeId> followers = {};
  };

  explicit DependenceGraph(const Model &model) : model(model) {}

  /// Adds the next node in program order.
  NodeId add(Node node);
  Node &operator[](NodeId id) { return vertices[id].node; }

  /// The loops that `id` depends on directly, latest first.
  SmallVector<NodeId> getLoopsBefore(NodeId id);
  /// Recent loops that read some array that `id` reads, latest first.
  SmallVector<NodeId> getFellowReaders(NodeId id);

  Passage findPassage(NodeId first, NodeId second);
  /// Records that `second` has taken in `first`, and restores a valid order.
  void merge(NodeId first, NodeId second, Passage passage);

  std::vector<Node> takeNodesInOrder();

private:
  /// An overlap class, or else a value.
  using Resource = std::pair<ArrayId, mlir::Value>;
  struct Vertex {
    Node node;
    size_t position;
    /// Itself, unless it has been merged into another.
    NodeId leader;
    SmallVector<NodeId, 2> successors = {}, loopsBefore = {}, fellows = {};
  };
  struct History {
    std::optional<NodeId> writer;
    SmallVector<NodeId, 2> readers;
  };

  void forEachResource(const Node &node,
                       llvm::function_ref<void(Resource, bool isWrite)> visit);
  void addEdge(NodeId from, NodeId to);
  NodeId findLeader(NodeId id);
  SmallVector<NodeId> tidy(llvm::SmallVectorImpl<NodeId> &list, NodeId self);

  const Model &model;
  std::deque<Vertex> vertices;
  llvm::DenseMap<Resource, History> histories;
  size_t nextPosition = 0;
};

} // namespace tenure::nest

#endif // TENURE_FUSION_GRAPH_H
