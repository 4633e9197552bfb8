// Where values stop being needed. Forgetting them lets paths merge, and shows
// when the last handle to a buffer is lost.

#ifndef TENURE_CHECK_DEATHS_H
#define TENURE_CHECK_DEATHS_H

#include "mlir/IR/Operation.h"

namespace tenure::check {

class Deaths {
public:
  /// The values that only the block of `op` uses, and that only up to `op`.
  llvm::ArrayRef<mlir::Value> getDyingAt(mlir::Operation *op);

  /// Whether `value`, from the region of `block`, is needed from its start on.
  bool isLiveInto(mlir::Value value, mlir::Block *block);

private:
  llvm::DenseSet<mlir::Block *> scanned;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value, 2>> dying;
  llvm::DenseMap<mlir::Value, llvm::DenseSet<mlir::Block *>> liveInto;
  size_t liveEntries = 0;
};

} // namespace tenure::check

#endif // TENURE_CHECK_DEATHS_H
