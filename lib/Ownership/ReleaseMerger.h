// Fewer frees for the same peak memory.

#ifndef TENURE_OWNERSHIP_RELEASEMERGER_H
#define TENURE_OWNERSHIP_RELEASEMERGER_H

#include "Analysis/ReleasePoints.h"

namespace tenure {

/// Where every arm of a selection would free a buffer, and then neither
/// allocates, calls nor waits, one free after the selection does as well. It
/// also keeps the free in the block of the allocation, as arena packing needs.
class ReleaseMerger {
public:
  /// Call it before any code is added.
  void merge(llvm::SmallVectorImpl<ReleasePoint> &points, mlir::Value buffer);

private:
  /// The selection that `point` is in, if the rest of its arm is quiet.
  mlir::Operation *getQuietSelection(const ReleasePoint &point);
  mlir::Operation *getLastBusyOp(mlir::Block *block);

  llvm::DenseMap<mlir::Block *, mlir::Operation *> lastBusyOps;
};

} // namespace tenure

#endif // TENURE_OWNERSHIP_RELEASEMERGER_H
