// Allocation roots: the buffer that a chain of views starts from.

#ifndef TENURE_ANALYSIS_ROOTS_H
#define TENURE_ANALYSIS_ROOTS_H

#include "mlir/IR/Value.h"

namespace tenure {

/// The buffer that `buffer` is a view or cast of, or null if it is neither.
mlir::Value getViewSource(mlir::Value buffer);

/// Follows views and casts to their start: an allocation, a global, a block
/// argument, or the result of some other op.
mlir::Value getRoot(mlir::Value buffer);

/// Whether `root` is memory that its defining op has just allocated.
bool isFreshAllocation(mlir::Value root);

} // namespace tenure

#endif // TENURE_ANALYSIS_ROOTS_H
