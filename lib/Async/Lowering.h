// From async.coro, async.runtime and hold ops to LLVM and the runtime.
//
// Ops are replaced one by one while values keep their types; the last step
// changes all types at once, so handles may flow through any op.

#ifndef TENURE_ASYNC_LOWERING_H
#define TENURE_ASYNC_LOWERING_H

#include "Async/Payloads.h"
#include "Async/TaskPlans.h"

namespace tenure {

/// Lowers the functions directly in `module`.
mlir::LogicalResult lowerToRuntime(mlir::ModuleOp module);

/// Lowers the ops that make functions coroutines, and those on their results.
/// The other ops on handles stay.
void lowerCoroutines(mlir::ModuleOp module, RuntimeBuilder &builder,
                     Payloads &payloads);

/// Makes all that `coroutine` keeps on the stack fit a frame of fixed size, and
/// copies there what its arguments point to on the caller's stack. `task` must
/// be defined at the start of the function.
void prepareFrame(mlir::func::FuncOp coroutine, mlir::Value task,
                  RuntimeBuilder &builder, Payloads &payloads);

} // namespace tenure

#endif // TENURE_ASYNC_LOWERING_H
