// What planning needs to know about the functions of a module.

#ifndef TENURE_PLANNING_CALLS_H
#define TENURE_PLANNING_CALLS_H

#include "Planning/Profile.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tenure {

struct FunctionFacts {
  llvm::SmallVector<mlir::Operation *> callees;
  /// It may be on the stack many times over.
  bool mayRecurse = false;
  bool callsIndirectly = false;
  /// It is a coroutine, or a task may call it.
  bool runsInTask = false;

  // Recorded once the function is planned, for the sake of its callers.

  /// The arguments that it only reads and writes, keeping no handle.
  llvm::BitVector borrows;
  Load heapPeak = {0, /*unbounded=*/true};
  /// What planning has put on the stack along its deepest chain of calls.
  uint64_t stackBytes = 0;
};

class CallFacts {
public:
  explicit CallFacts(mlir::ModuleOp module);

  /// The functions that have a body, callees first.
  llvm::ArrayRef<mlir::FunctionOpInterface> getFunctions() const {
    return functions;
  }

  FunctionFacts &operator[](mlir::Operation *function) {
    return facts.at(function);
  }

  /// Null unless `op` is a direct call of a function that has a body.
  const FunctionFacts *getCallee(mlir::Operation *op) const;

  /// Whether `op` is a direct call of a function that has no body.
  bool isExternalCall(mlir::Operation *op) const;

  /// Whether `op` may run in a task, where a failure leaves its block early.
  bool isInTask(mlir::Operation *op) const;

  /// Whether `op`, or an op in it, may fail the task that it runs in.
  bool mayFailTask(mlir::Operation *op) const;

private:
  void recordCalls(mlir::FunctionOpInterface function,
                   mlir::SymbolTableCollection &symbols);
  void markTaskCallees();

  llvm::SmallVector<mlir::FunctionOpInterface> functions;
  llvm::DenseMap<mlir::Operation *, FunctionFacts> facts;
  /// The callee of each call; null for an indirect one.
  llvm::MapVector<mlir::Operation *, mlir::Operation *> calls;
};

} // namespace tenure

#endif // TENURE_PLANNING_CALLS_H
