// Tasks as coroutines. A coroutine is a func.func of this shape:
//
//   ^entry:    coro.id, coro.begin, runtime.create of each result; the body
//   ^done:     runtime.store, runtime.set_available; br ^cleanup
//   ^cleanup:  coro.free; br ^suspend
//   ^failed:   runtime.set_error; coro.free; br ^suspend
//   ^destroy:  runtime.set_error; coro.free; br ^suspend
//   ^suspend:  coro.end; return the results
//
// These are all MLIR's ops. What Tenure knows beyond them is in attributes,
// which MLIR's own lowering ignores.

#ifndef TENURE_ASYNC_COROUTINES_H
#define TENURE_ASYNC_COROUTINES_H

#include "Analysis/Types.h"
#include "Dialect/Marks.h"

#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"
#include "tenure/Dialect/Tenure.h"

namespace tenure {

inline bool isCounted(mlir::Type type) {
  return isAsyncHandle(type) || llvm::isa<HoldType>(type);
}

inline bool isCoroutine(mlir::Operation *function) {
  return function->hasAttr(coroutineAttrName);
}

/// Whether calling `function` queues its body instead of running it.
inline bool isSpawned(mlir::Operation *function) {
  return function->hasAttr(dependenciesAttrName);
}

/// Says whether LLVM must split `function` at its suspensions.
void setPresplit(mlir::Operation *function, bool presplit);

/// Whether `op` is an await or an assertion: where a task may end early.
bool isExitPoint(mlir::Operation *op);

/// Calls `callee`, awaits each of its results, and returns their payloads.
llvm::SmallVector<mlir::Value>
createAwaitedCall(mlir::ImplicitLocOpBuilder &builder,
                  mlir::async::FuncOp callee, mlir::ValueRange arguments);

/// Makes tasks call async.func copies of the functions that can fail.
mlir::LogicalResult copyFailingHelpers(mlir::ModuleOp module);

/// Replaces the high-level ops of the async dialect. Returns whether there were
/// any.
bool lowerToCoroutines(mlir::ModuleOp module);

/// Lowers the ops that enclose exit points to branches, where it can.
class Flattener {
public:
  explicit Flattener(mlir::MLIRContext *context) : context(context) {}
  void flatten(mlir::func::FuncOp function);

private:
  bool lower(mlir::Operation *op, mlir::Block &entry);

  mlir::MLIRContext *context;
  /// Made when first needed.
  std::optional<mlir::FrozenRewritePatternSet> patterns;
};

} // namespace tenure

#endif // TENURE_ASYNC_COROUTINES_H
