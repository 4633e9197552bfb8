// Where a resource, be it a buffer or an async handle, stops being needed.

#ifndef TENURE_ANALYSIS_RELEASEPOINTS_H
#define TENURE_ANALYSIS_RELEASEPOINTS_H

#include "Analysis/FlowGraph.h"
#include "mlir/IR/Builders.h"

namespace tenure {

struct ReleasePoint {
  enum class Kind {
    /// Right after `op`, which is not a terminator.
    AfterOp,
    /// At the start of `block`.
    BlockStart,
    /// On the way out of `op` by `exit`; see FlowGraph::Edge.
    Edge,
  };
  Kind kind;
  mlir::Operation *op = nullptr;
  mlir::Block *block = nullptr;
  unsigned exit = 0;

  static ReleasePoint after(mlir::Operation *op) { return {Kind::AfterOp, op}; }
  static ReleasePoint atStart(mlir::Block *block) {
    return {Kind::BlockStart, nullptr, block};
  }
  static ReleasePoint onEdge(mlir::Operation *op, unsigned exit) {
    return {Kind::Edge, op, nullptr, exit};
  }
  bool operator==(const ReleasePoint &) const = default;
};

/// The points from which a use of one resource can be reached without passing
/// its definition. It steps over whole chains of the graph, so its cost follows
/// the number of uses and release points and not the distance between them.
class LiveRange {
public:
  LiveRange(const FlowGraph &graph, Point definition)
      : graph(&graph), definition(definition) {
    spans.push_back({definition, definition});
  }

  /// The range of `value` and its operand uses that are in the graph.
  LiveRange(const FlowGraph &graph, mlir::Value value);

  /// The definition must dominate `use`. A use in a nested scope lasts for the
  /// whole of the op that holds it.
  void addUse(Point use);

  /// Keeps the resource for as long as `other`, which it must dominate.
  void outlive(const LiveRange &other);

  Point getDefinition() const { return definition; }

  /// `point` must be in the scope of the definition.
  bool contains(Point point) const;

  /// Whether the resource is needed once `op` has read its operands. If not,
  /// `op` is its last use. `op` may be a terminator or in a nested scope.
  bool isLiveAfter(mlir::Operation *op) const;

  /// Whether the resource is needed after leaving `op` by `exit`.
  bool isLiveOnEdge(mlir::Operation *op, unsigned exit) const;

  /// The closed intervals of points that make up the range, in order.
  llvm::ArrayRef<std::pair<Point, Point>> getSpans() const { return spans; }

  /// Points of which every path from the definition passes exactly one, right
  /// after its last use. Those for which `isHandedOn` holds are left out. Of
  /// the rest, edges that are all the ways into a block become its start.
  llvm::SmallVector<ReleasePoint, 2> getReleasePoints(
      llvm::function_ref<bool(const ReleasePoint &)> isHandedOn = {}) const;

private:
  void addSpan(Point first, Point last);
  bool isLiveInto(unsigned node) const;

  const FlowGraph *graph;
  Point definition;
  llvm::SmallVector<std::pair<Point, Point>, 1> spans;
  /// The uses that made the range grow.
  llvm::SmallVector<Point, 2> lastUses;
  /// The nodes in or after which the range may end, besides the definition's.
  llvm::SmallVector<unsigned, 2> frontier;
};

/// Puts a block on the edge to a successor, and returns its terminator.
mlir::Operation *splitEdge(mlir::Operation *branch, unsigned exit);

/// Makes room for code at release points: splits edges, and adds missing else
/// regions. Collect all points first, since this outdates the graph.
class ReleaseInserter {
public:
  /// On the edge that leaves a region, code goes before the terminator.
  void setInsertionPoint(mlir::OpBuilder &builder, const ReleasePoint &point);

private:
  llvm::DenseMap<std::pair<mlir::Operation *, unsigned>, mlir::Operation *>
      splitEdges;
};

} // namespace tenure

#endif // TENURE_ANALYSIS_RELEASEPOINTS_H
