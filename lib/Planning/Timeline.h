// The ops of one block, numbered in order.

#ifndef TENURE_PLANNING_TIMELINE_H
#define TENURE_PLANNING_TIMELINE_H

#include "Planning/Uses.h"

namespace tenure {

/// A snapshot: an op that is added later has no time, and one that is moved
/// keeps its old time.
class Timeline {
public:
  explicit Timeline(mlir::Block &block);

  mlir::Block &getBlock() const { return block; }
  unsigned getLength() const { return ops.size(); }
  mlir::Operation *operator[](unsigned time) const { return ops[time]; }

  /// The time of `op`, or of the op around it; none if it is outside the block.
  std::optional<unsigned> getTime(mlir::Operation *op) const;

  /// From the first of `users` to the last; none if there are none, or if one
  /// is outside the block.
  std::optional<Span> getSpan(llvm::ArrayRef<mlir::Operation *> users) const;

  /// The earliest time before which all `values` can be computed by moving pure
  /// ops; none if they can be computed outside the block.
  std::optional<unsigned> getReadyTime(mlir::ValueRange values) const;

  /// Moves pure ops so that `values` are defined before `point`, which is the
  /// block's parent, or an op of the block not before their ready time.
  /// Successive points must not go back in time.
  void computeBefore(mlir::ValueRange values, mlir::Operation *point);

private:
  mlir::Block &block;
  llvm::SmallVector<mlir::Operation *> ops;
  struct Times {
    unsigned own;
    std::optional<unsigned> ready;
  };
  llvm::DenseSet<mlir::Operation *> moved;
  llvm::DenseMap<mlir::Operation *, Times> times;
};

/// The blocks in `function`, each before those nested in it.
llvm::SmallVector<mlir::Block *> getBlocks(mlir::FunctionOpInterface function);

} // namespace tenure

#endif // TENURE_PLANNING_TIMELINE_H
