// The functions of a module, and who may call which.

#ifndef TENURE_OWNERSHIP_PROGRAM_H
#define TENURE_OWNERSHIP_PROGRAM_H

#include "Analysis/BufferFlow.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <deque>

namespace tenure {

struct Callee;

struct Function {
  mlir::FunctionOpInterface op;
  /// Its position in Program::functions.
  unsigned index;
  Callee *callee = nullptr;
  llvm::SmallVector<Callee *, 0> callees = {};
  /// The asserts, awaits and calls at which a task that runs them may end.
  llvm::SmallVector<mlir::Operation *, 0> failurePoints = {};
  bool hasBuffers = false;
  /// It follows MLIR's ABI, and no call that we see has its summary.
  bool isExported = false;
  /// It was deallocated before. Only temporaries added since then get frees.
  bool isSettled = false;
};

/// What a call resolves to: one function, or all the functions of one type
/// whose address is taken. They share a summary and a calling convention.
struct Callee {
  struct Call {
    mlir::Operation *op;
    Function *caller;
  };
  unsigned index;
  llvm::SmallVector<Function *, 1> functions = {};
  llvm::SmallVector<Call, 1> calls = {};
  CallSummary summary = {};
  /// The type through which it is called indirectly, or null.
  mlir::FunctionType indirectType = {};
};

/// A function that is called both from outside and from inside gets a wrapper
/// for the outside, so that calls inside keep their aliasing.
class Program {
public:
  explicit Program(mlir::Operation *module);
  Program(const Program &) = delete;
  ~Program();

  Callee *getCallee(mlir::Operation *call) const {
    return calleeOfCall.lookup(call);
  }

  /// Callees before their callers, as far as recursion allows.
  std::vector<Function *> getBottomUpOrder() const;

  /// Puts into the module those wrappers that have come to do more than call.
  /// It needs the calls as they were found.
  void keepNeededWrappers();

  std::deque<Function> functions;
  std::deque<Callee> callees;
  FlowContext context;

private:
  friend class ProgramBuilder;
  struct Wrapper {
    Function *outer, *inner;
    /// The calls and func.constant ops that mean the inner function.
    llvm::SmallVector<mlir::Operation *, 2> references;
  };
  llvm::DenseMap<mlir::Operation *, Callee *> calleeOfCall;
  std::vector<Wrapper> wrappers;
  mlir::SymbolTableCollection symbols;
};

} // namespace tenure

#endif // TENURE_OWNERSHIP_PROGRAM_H
