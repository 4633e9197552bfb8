// Automatic reference counts for async handles and buffer holds.

#ifndef TENURE_ASYNC_REFCOUNT_H
#define TENURE_ASYNC_REFCOUNT_H

#include "mlir/IR/BuiltinOps.h"
#include "tenure/Async/Passes.h"

namespace tenure {

/// Counts in each function that has not been counted. The high-level async ops
/// must be gone.
mlir::LogicalResult countReferences(mlir::ModuleOp module,
                                    llvm::ArrayRef<RefCountPolicy> policies);

/// Adds `change` references to `value`, or drops them if it is negative.
void createCountChange(mlir::OpBuilder &builder, mlir::Value value,
                       int64_t change);

/// What `op` adds to its operand's count: 0 unless it is an add_ref or
/// drop_ref.
int64_t getWrittenChange(mlir::Operation *op);

} // namespace tenure

#endif // TENURE_ASYNC_REFCOUNT_H
