// Runs a function on abstract values, one state for each path that differs in
// something that matters to lifetimes. Callees and tasks run where they start.
//
// It shares nothing with the passes but the effects of single ops.

#ifndef TENURE_CHECK_INTERPRETER_H
#define TENURE_CHECK_INTERPRETER_H

#include "Check/Deaths.h"
#include "Check/Findings.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/UniqueVector.h"

namespace tenure::check {

bool isHandle(mlir::Value value);

class Interpreter {
public:
  /// Unless `countsReferences`, the program leaves counts to a later pass.
  /// Unless `sharesHandles`, no outside code can fail or cancel its tasks.
  Interpreter(Findings &findings, bool countsReferences, bool sharesHandles)
      : findings(findings), countsReferences(countsReferences),
        sharesHandles(sharesHandles) {}

  /// With `followsAbi`, buffer arguments are borrowed and results are given
  /// away. Otherwise the function may have any contract with its callers.
  void check(mlir::FunctionOpInterface function, bool followsAbi);

  /// Whether `function` has been run as the callee of another.
  bool hasCalled(mlir::Operation *function) const {
    return called.contains(function);
  }

private:
  // Scalars.cpp: values and conditions.
  Fact get(mlir::Value value, const State &state);
  void set(mlir::Value value, Fact fact, State &state);
  /// A fact that claims nothing about `value` but its identity.
  Fact makeUnknown(mlir::Value value, State &state);
  void setUnknown(mlir::ValueRange values, State &state);
  /// Splits `state` on `condition`, and passes on each feasible outcome.
  void decide(mlir::Operation *op, Fact condition, State state,
              llvm::function_ref<void(State, bool)> next);
  bool runScalarOp(mlir::Operation *op, State &state);
  Fact compare(mlir::Operation *op, State &state);

  // Control.cpp: blocks, branches and loops. They leave the operands of the
  // terminator in `passed`.
  void collect(States &states);
  States runRegion(mlir::Region &region, State state);
  States runBlock(mlir::Block &block, State state);
  States runBranches(mlir::Region &region, State state);
  void followEdges(mlir::Operation *terminator, State state,
                   llvm::function_ref<void(mlir::Block *, State)> next);
  void runOp(mlir::Operation *op, State state, States &results);
  States runRegionOp(mlir::Operation *op, State state);
  States runIf(mlir::scf::IfOp op, State state);
  States runFor(mlir::Operation *op, State state);
  States runWhile(mlir::scf::WhileOp op, State state);
  States runOtherRegions(mlir::Operation *op, State state);
  States repeat(mlir::Operation *loop, States states,
                llvm::function_ref<States(State)> trip);
  std::optional<int64_t> getTripCount(mlir::Operation *loop,
                                      const State &state);
  void pass(mlir::ValueRange values, State &state);

  // Calls.cpp.
  States runCall(mlir::CallOpInterface call, State state);
  States runFunction(mlir::FunctionOpInterface function, State state);
  States runAgain(mlir::FunctionOpInterface function, State state);
  void skipCall(mlir::Operation *call, mlir::FunctionOpInterface callee,
                State &state);
  std::optional<Fault> giveToCaller(mlir::Operation *function, Fact result,
                                    State &state, bool followsAbi);

  // Buffers.cpp.
  void runPlainOp(mlir::Operation *op, State &state);
  bool runViewOp(mlir::Operation *op, State &state);
  /// Checks that the buffer or handle in `use` is still there.
  void checkAlive(mlir::OpOperand &use, State &state, bool isSuspicion = false);
  void free(mlir::OpOperand &use, State &state);
  void hide(Fact fact, State &state);
  void checkFate(const Cell &cell, const State &state);

  // Tasks.cpp.
  bool runAsyncOp(mlir::Operation *op, State &state);
  States runTask(mlir::Operation *op, State state,
                 llvm::function_ref<States(State)> body);
  States runExecute(mlir::async::ExecuteOp op, State state);
  void doubtEarlyExit(State &state);
  bool runListOp(mlir::Operation *op, State &state);
  void await(Fact handle, State &state);
  void dropReferences(mlir::OpOperand &use, int64_t count, State &state);
  Fact makeHandle(mlir::Value value, State &state);
  void access(mlir::OpOperand &use, bool writes, State &state);

  Findings &findings;
  const bool countsReferences, sharesHandles;
  Deaths deaths;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Value, unsigned> numbers;
  std::vector<mlir::Value> values;
  llvm::DenseSet<mlir::Operation *> called, running;
  llvm::UniqueVector<mlir::Operation *> functionValues;
  /// A function is running that also waits further up for a call to return.
  bool isRecursing = false;
  unsigned regionDepth = 0, loopDepth = 0, taskDepth = 0;
  /// The work that is left: about a second's, and more for each op of each
  /// function. Below `reserve`, calls are no longer followed.
  int64_t budget = 4'000'000, reserve = 0;
};

} // namespace tenure::check

#endif // TENURE_CHECK_INTERPRETER_H
