// Whether one op, usually a loop nest, can write a buffer over another.

#ifndef TENURE_PLANNING_INPLACE_H
#define TENURE_PLANNING_INPLACE_H

#include "Planning/Uses.h"

namespace tenure {

/// The accesses of `uses` that are `op` or are nested in it.
llvm::SmallVector<BufferAccess> getAccessesIn(mlir::Operation *op,
                                              const BufferUses &uses);

/// Whether `op` is done with each element of `old` before it writes the same
/// element of `result`, in the same trip of every loop around both. Sharing
/// their memory then adds no dependence between trips. The lists hold all of
/// the accesses in `op`; one through a view fails the test.
bool isElementwise(mlir::Operation *op, mlir::Value old,
                   llvm::ArrayRef<BufferAccess> oldAccesses, mlir::Value result,
                   llvm::ArrayRef<BufferAccess> resultAccesses);

/// Whether `op` is a copy or a linalg op. If it is elementwise from one buffer
/// to another, the two have the same shape.
bool tiesShapes(mlir::Operation *op);

/// Whether `write`, which is in `op`, sets every element of its buffer.
bool coversBuffer(mlir::Operation *op, BufferAccess write);

/// Whether `op` copies its first operand to its second.
bool isCopy(mlir::Operation *op);

/// Whether `op` copies a buffer to itself.
inline bool isSelfCopy(mlir::Operation *op) {
  return isCopy(op) && op->getOperand(0) == op->getOperand(1);
}

/// Whether `op` loads or stores one element, whatever the shape of the buffer.
bool isElementAccess(mlir::Operation *op);

} // namespace tenure

#endif // TENURE_PLANNING_INPLACE_H
