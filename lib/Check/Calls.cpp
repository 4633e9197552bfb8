#include "Analysis/Effects.h"
#include "Check/Interpreter.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenure::check {

/// Deeper callees are checked on their own.
static constexpr size_t maxCallDepth = 32;
static constexpr int64_t budgetPerOp = 500;

/// Its caller goes on at the first suspension, so it cannot run in place.
static bool isCoroutine(FunctionOpInterface function) {
  return !function.front().getOps<async::CoroBeginOp>().empty();
}

States Interpreter::runFunction(FunctionOpInterface function, State start) {
  bool isOutermost = running.insert(function).second;
  States states = runRegion(function.getFunctionBody(), std::move(start));
  if (isOutermost)
    running.erase(function);
  for (State &state : states)
    for (Cell &cell : state.cells)
      if (cell.owner == Owner::Stack && !cell.end &&
          cell.isOfRecursion == isRecursing &&
          function->isAncestor(cell.origin.getDefiningOp()))
        cell.end = function;
  return states;
}

/// Runs a function that is running already. The values of the calls that wait
/// are put aside under numbers that no value has, in the same order.
States Interpreter::runAgain(FunctionOpInterface function, State start) {
  constexpr unsigned aside = 1U << 31;
  auto renumber = [](State &state) {
    for (auto &entry : state.facts)
      entry.first ^= aside;
  };
  llvm::SaveAndRestore recursing(isRecursing, true);
  renumber(start);
  States states = runFunction(function, std::move(start));
  for (State &state : states) {
    std::erase_if(state.facts, [](auto &entry) { return entry.first < aside; });
    renumber(state);
  }
  return states;
}

void Interpreter::skipCall(Operation *call, FunctionOpInterface callee,
                           State &state) {
  // An external function only borrows, but may hand back what it was given.
  bool isExternal = callee && callee.isExternal();
  bool returnsAccess = llvm::any_of(call->getResults(), [](Value result) {
    return isBuffer(result) || isHandle(result);
  });
  for (OpOperand &use : call->getOpOperands()) {
    Fact fact = get(use.get(), state);
    checkAlive(use, state);
    if (fact.kind == Fact::Handle && !isExternal && countsReferences)
      dropReferences(use, 1, state);
    else if (fact.kind != Fact::Buffer || !isExternal || returnsAccess)
      hide(fact, state);
  }
  for (Value result : call->getResults()) {
    Fact fact = isHandle(result) && !isExternal ? makeHandle(result, state)
                                                : makeUnknown(result, state);
    if (fact.kind == Fact::Buffer && isExternal)
      state[fact] = {.origin = result, .owner = Owner::Heap, .isHidden = true};
    if (fact.kind == Fact::Truth)
      state[fact].isHidden = !isExternal;
    state.passed.push_back(fact);
  }
}

States Interpreter::runCall(CallOpInterface call, State state) {
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call.resolveCallableInTable(&symbols));
  if (auto value = dyn_cast<Value>(call.getCallableForCallee()))
    if (Fact target = get(value, state); target.kind == Fact::Function)
      callee = dyn_cast<FunctionOpInterface>(functionValues[target.number]);
  auto isTracked = [](Value value) {
    return isBuffer(value) || isHandle(value) || value.getType().isInteger(1);
  };
  bool matters = llvm::any_of(call->getOperands(), isTracked) ||
                 llvm::any_of(call->getResults(), isTracked);
  if (!callee || callee.isExternal() || !matters || isCoroutine(callee) ||
      running.size() > maxCallDepth || budget < reserve) {
    skipCall(call, callee, state);
    return {std::move(state)};
  }
  // Of a recursion, the paths that end one level down are followed.
  bool isAgain = running.contains(callee);
  if (isAgain && isRecursing)
    return {};
  called.insert(callee);
  auto body = [&](State path) {
    pass(call.getArgOperands(), path);
    return isAgain ? runAgain(callee, std::move(path))
                   : runFunction(callee, std::move(path));
  };
  return isa<async::CallOp>(call) ? runTask(call, std::move(state), body)
                                  : body(std::move(state));
}

std::optional<Fault> Interpreter::giveToCaller(Operation *function, Fact result,
                                               State &state, bool followsAbi) {
  if (result.kind == Fact::Address)
    hide(result, state);
  if (result.kind != Fact::Handle && result.kind != Fact::Buffer)
    return std::nullopt;
  Cell &cell = state[result];
  auto describe = [&](const char *message, bool isSuspicion = false) {
    return Fault{function->getLoc(),
                 message,
                 {{cell.origin.getLoc(), "it comes from here"}},
                 isSuspicion};
  };
  if (result.kind == Fact::Handle)
    return cell.owner == Owner::Heap && --cell.count < 0
               ? describe("return of a handle without a reference to it")
               : giveToCaller(function, cell.payload, state,
                              /*followsAbi=*/false);
  if (cell.owner == Owner::Stack)
    return describe("return of a stack buffer");
  if (followsAbi &&
      (cell.owner == Owner::Caller || cell.owner == Owner::Global))
    return describe(
        "a public function returns a buffer that its caller may not free",
        /*isSuspicion=*/true);
  if (cell.owner == Owner::Heap)
    cell.owner = Owner::Unknown;
  return std::nullopt;
}

void Interpreter::check(FunctionOpInterface function, bool followsAbi) {
  budget = std::max<int64_t>(budget, 0);
  function->walk([&](Operation *) { budget += budgetPerOp; });
  reserve = budget / 2;
  State start;
  for (Value argument : function.getArguments()) {
    Fact fact = isHandle(argument) ? makeHandle(argument, start)
                                   : makeUnknown(argument, start);
    if (fact.kind == Fact::Buffer && followsAbi)
      start[fact].owner = Owner::Caller;
    if (fact.kind == Fact::Truth)
      start[fact].isHidden = !followsAbi;
    start.passed.push_back(fact);
  }
  States states = runFunction(function, std::move(start));
  for (State &state : states) {
    std::optional<Fault> fault;
    for (Fact result : std::exchange(state.passed, {}))
      if (auto found = giveToCaller(function, result, state, followsAbi))
        fault = found;
    if (fault)
      findings.fail(function.getOperation(), state, *fault);
    else
      findings.pass(function.getOperation());
  }
  collect(states);
  findings.finishFunction();
}

} // namespace tenure::check
