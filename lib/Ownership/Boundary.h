// Code at the edge of the module, where MLIR's ABI holds: arguments are
// borrowed, and a returned buffer is the caller's to free.

#ifndef TENURE_OWNERSHIP_BOUNDARY_H
#define TENURE_OWNERSHIP_BOUNDARY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tenure {

/// Whether `type` is a buffer, or an async value of one.
bool carriesBuffer(mlir::Type type);

/// A function in no module, with the name, type and attributes of `function`,
/// that only calls it.
mlir::func::FuncOp createWrapper(mlir::FunctionOpInterface function);

/// Sees to it that each async value of a buffer that `function` returns comes
/// from a task of its own and has no other reader. That task can then give the
/// buffer away.
void isolateReturnedValues(mlir::FunctionOpInterface function);

/// Sees to it that each async value of a buffer that the external `call`
/// returns is read exactly once, by an op that then owns the buffer.
void isolateReceivedValues(mlir::Operation *call);

} // namespace tenure

#endif // TENURE_OWNERSHIP_BOUNDARY_H
