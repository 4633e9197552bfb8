// The edits that give a buffer other memory.

#ifndef TENURE_PLANNING_STORAGE_H
#define TENURE_PLANNING_STORAGE_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tenure {

/// Raises the alignment of `heir` to that of `alloc`.
void inheritAlignment(mlir::memref::AllocOp alloc, mlir::memref::AllocOp heir);

/// Replaces `alloc` by `heir`, which has the same shape.
void takeOver(mlir::memref::AllocOp alloc, mlir::memref::AllocOp heir);

/// Allocates an aligned buffer of `bytes` bytes, static if that is a constant.
mlir::memref::AllocOp allocateBytes(mlir::OpBuilder &builder,
                                    mlir::Location location, mlir::Value bytes);

/// Replaces `alloc` by a view of the byte buffer `storage`.
void replaceByView(mlir::memref::AllocOp alloc, mlir::Value storage,
                   mlir::Value offset);

} // namespace tenure

#endif // TENURE_PLANNING_STORAGE_H
