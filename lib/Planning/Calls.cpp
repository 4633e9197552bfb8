#include "Planning/Calls.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace tenure {

CallFacts::CallFacts(ModuleOp module) {
  const CallGraph graph(module);
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    for (const CallGraphNode *node : *cycle) {
      if (node->isExternal())
        continue;
      auto function = dyn_cast<FunctionOpInterface>(
          node->getCallableRegion()->getParentOp());
      if (!function || function.isExternal())
        continue;
      functions.push_back(function);
      facts[function].mayRecurse = cycle.hasCycle();
      facts[function].runsInTask = isa<async::FuncOp>(function);
    }
  }
  SymbolTableCollection symbols;
  for (FunctionOpInterface function : functions)
    recordCalls(function, symbols);
  markTaskCallees();
}

void CallFacts::recordCalls(FunctionOpInterface function,
                            SymbolTableCollection &symbols) {
  FunctionFacts &caller = facts[function];
  function.walk([&](CallOpInterface call) {
    Operation *callee = call.resolveCallableInTable(&symbols);
    if (!isa_and_present<FunctionOpInterface>(callee))
      callee = nullptr;
    calls[call] = callee;
    const FunctionFacts *known = getCallee(call);
    if (known)
      caller.callees.push_back(callee);
    caller.callsIndirectly |= !callee || (known && known->callsIndirectly);
  });
  caller.mayRecurse |= caller.callsIndirectly;
}

void CallFacts::markTaskCallees() {
  SmallVector<Operation *> reached;
  bool reachesAll = false;
  for (auto [call, callee] : calls) {
    if (!isInTask(call))
      continue;
    if (const FunctionFacts *known = getCallee(call)) {
      reached.push_back(callee);
      reachesAll |= known->callsIndirectly;
    }
    reachesAll |= !callee;
  }
  if (reachesAll)
    reached.assign(functions.begin(), functions.end());
  while (!reached.empty()) {
    FunctionFacts &function = facts[reached.pop_back_val()];
    if (!std::exchange(function.runsInTask, true))
      reached.append(function.callees);
  }
}

const FunctionFacts *CallFacts::getCallee(Operation *op) const {
  auto entry = facts.find(calls.lookup(op));
  return entry == facts.end() ? nullptr : &entry->second;
}

bool CallFacts::isExternalCall(Operation *op) const {
  return calls.lookup(op) && !getCallee(op);
}

bool CallFacts::isInTask(Operation *op) const {
  for (op = op->getParentOp(); op; op = op->getParentOp()) {
    if (isa<async::ExecuteOp>(op))
      return true;
    if (auto entry = facts.find(op); entry != facts.end())
      return entry->second.runsInTask;
  }
  return false;
}

bool CallFacts::mayFailTask(Operation *op) const {
  auto visit = [&](Operation *inner) {
    bool mayFail = isa<cf::AssertOp>(inner) ||
                   isa_and_present<async::AsyncDialect>(inner->getDialect()) ||
                   (isa<CallOpInterface>(inner) && !isExternalCall(inner));
    return mayFail ? WalkResult::interrupt() : WalkResult::advance();
  };
  return isInTask(op) && op->walk(visit).wasInterrupted();
}

} // namespace tenure
