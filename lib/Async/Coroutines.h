// Tasks as coroutines. A coroutine is a func.func of this shape:
//
//   ^entry:    coro.id, coro.begin, runtime.create of each result; the body
//   ^done:     runtime.store, runtime.set_available; br ^cleanup
//   ^cleanup:  coro.free; br ^suspend
//   ^failed:   runtime.set_error; coro.free; br ^suspend
//   ^destroy:  runtime.set_error; coro.free; br ^suspend
//   ^suspend:  coro.end; return the results
//
// These are all MLIR's ops. What Tenure knows beyond them is in the attributes
// below, which MLIR's own lowering ignores.

#ifndef TENURE_ASYNC_COROUTINES_H
#define TENURE_ASYNC_COROUTINES_H

#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"
#include "tenure/Dialect/Tenure.h"

namespace tenure {

/// On a function: it has the shape above.
constexpr llvm::StringLiteral coroutineAttrName = "tenure.coroutine";
/// On a coroutine that was an async.execute: how many of its first arguments
/// it awaits before anything else.
constexpr llvm::StringLiteral dependenciesAttrName = "tenure.dependencies";
/// On the cf.cond_br that was a cf.assert: its message.
constexpr llvm::StringLiteral assertAttrName = "tenure.assert";
/// On an is_error: the failure becomes that of the coroutine.
constexpr llvm::StringLiteral propagatesAttrName = "tenure.propagates";
/// On an is_error: the failure ends the program.
constexpr llvm::StringLiteral fatalAttrName = "tenure.fatal";

inline bool isHandle(mlir::Type type) {
  return llvm::isa<mlir::async::TokenType, mlir::async::ValueType,
                   mlir::async::GroupType>(type);
}

inline bool isCounted(mlir::Type type) {
  return isHandle(type) || llvm::isa<HoldType>(type);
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
