// Dropping references on the edges by which a coroutine ends early.
//
// With N values live across N awaits, a drop for each value on each edge would
// be quadratic. So liveness ignores these edges, and where they would get too
// many drops, the long-lived values are also kept in an array in the frame,
// which one loop empties on the way out.

#ifndef TENURE_ASYNC_UNWINDING_H
#define TENURE_ASYNC_UNWINDING_H

#include "Analysis/ReleasePoints.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tenure {

class Unwinding {
public:
  explicit Unwinding(mlir::FunctionOpInterface function);

  /// Whether `block` only ends the coroutine, and needs no counted value but
  /// the coroutine's results.
  bool isExit(mlir::Block *block) const { return exits.contains(block); }

  /// Whether the coroutine's caller gets a reference to `value`.
  bool isResult(mlir::Value value) const { return results.contains(value); }

  /// `graph` must ignore the exits.
  void findEdges(const FlowGraph &graph);

  /// Has `value` dropped on the edges that leave `range`. Everywhere else its
  /// reference is gone at one of `ends`.
  void add(mlir::Value value, const LiveRange &range,
           llvm::ArrayRef<ReleasePoint> ends);

  void apply(ReleaseInserter &inserter);

private:
  struct Edge {
    Point point;
    mlir::Operation *branch;
    unsigned exit;
  };
  struct Entry {
    mlir::Value value;
    llvm::SmallVector<llvm::ArrayRef<Edge>, 1> edges;
    size_t edgeCount = 0;
    llvm::SmallVector<ReleasePoint, 2> ends;
  };

  void keepInFrame(llvm::ArrayRef<const Entry *> kept,
                   ReleaseInserter &inserter);

  mlir::FunctionOpInterface function;
  /// Where the frame starts, if that is in the entry block.
  mlir::Operation *begin = nullptr;
  llvm::SetVector<mlir::Block *> exits;
  llvm::DenseSet<mlir::Value> results;
  /// In the order of their points.
  llvm::SmallVector<Edge> edges;
  llvm::SetVector<mlir::Block *> targets;
  llvm::SmallVector<Entry> entries;
};

} // namespace tenure

#endif // TENURE_ASYNC_UNWINDING_H
