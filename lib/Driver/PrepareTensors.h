// Rewrites on tensors that make bufferization's result simple to fuse.

#ifndef TENURE_DRIVER_PREPARETENSORS_H
#define TENURE_DRIVER_PREPARETENSORS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace tenure {

/// A new tensor whose elements are all `element`.
mlir::Value createFilled(mlir::OpBuilder &builder, mlir::Location loc,
                         mlir::RankedTensorType type,
                         mlir::ValueRange dynamicSizes, mlir::Value element);

/// Expands softmax, pack, unpack, pad and splat into structured ops and slices,
/// and makes `to_tensor` without `restrict` take a copy.
mlir::LogicalResult expandAggregates(mlir::ModuleOp module);

/// Replaces large splat constants by scalars and fills, and gives each use of
/// an empty tensor its own. CSE would undo this.
void separateTensors(mlir::ModuleOp module);

} // namespace tenure

#endif // TENURE_DRIVER_PREPARETENSORS_H
