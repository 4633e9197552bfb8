#ifndef TENURE_DRIVER_TASKTENSORS_H
#define TENURE_DRIVER_TASKTENSORS_H

#include "mlir/IR/BuiltinOps.h"

namespace tenure {

/// Makes tensors enter and leave async tasks as buffers. One-shot bufferization
/// knows no async op, and would let the creator of a task overwrite a tensor
/// that the task has yet to read.
void bufferizeTaskBoundaries(mlir::ModuleOp module);

} // namespace tenure

#endif // TENURE_DRIVER_TASKTENSORS_H
