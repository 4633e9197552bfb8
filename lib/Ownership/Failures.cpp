#include "Ownership/Failures.h"

#include "Analysis/Completion.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;

namespace tenure {

/// Adds the callers to which a failure in one of `failing` returns. Gives
/// whether one of those failures ends a task.
static bool addCallers(SetVector<Function *> &failing) {
  bool endsTask = false;
  for (size_t next = 0; next < failing.size(); ++next)
    for (Callee::Call call : failing[next]->callee->calls) {
      if (getEnclosingTask(call.op))
        endsTask = true;
      else
        failing.insert(call.caller);
    }
  return endsTask;
}

/// The ordinary functions that a task may call, directly or not.
static SetVector<Function *> findCalledByTasks(Program &program) {
  SetVector<Function *> called;
  auto add = [&](const Callee &callee) {
    if (!isa<async::FuncOp>(callee.functions.front()->op))
      called.insert_range(callee.functions);
  };
  for (const Callee &callee : program.callees)
    for (Callee::Call call : callee.calls)
      if (getEnclosingTask(call.op))
        add(callee);
  for (size_t next = 0; next < called.size(); ++next)
    for (const Callee *callee : called[next]->callees)
      add(*callee);
  return called;
}

void narrowFailurePoints(Program &program) {
  bool &tasksMayFail = program.context.tasksMayFail;
  SetVector<Function *> failing, awaiting;
  for (Function &function : program.functions)
    for (Operation *op : function.failurePoints) {
      bool isAssert = isa<cf::AssertOp>(op);
      if (getEnclosingTask(op))
        tasksMayFail |= isAssert;
      else
        (isAssert ? failing : awaiting).insert(&function);
    }
  tasksMayFail |= addCallers(failing);
  if (!tasksMayFail) {
    for (Function &function : program.functions)
      function.failurePoints.clear();
    return;
  }
  failing.insert_range(awaiting);
  addCallers(failing);
  for (Function *function : failing)
    for (Callee::Call call : function->callee->calls)
      call.caller->failurePoints.push_back(call.op);

  SetVector<Function *> calledByTasks = findCalledByTasks(program);
  for (Function &function : program.functions)
    if (!calledByTasks.contains(&function))
      llvm::erase_if(function.failurePoints,
                     [](Operation *op) { return !getEnclosingTask(op); });
}

} // namespace tenure
