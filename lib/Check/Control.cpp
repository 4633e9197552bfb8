#include "Analysis/Effects.h"
#include "Check/Interpreter.h"
#include "Dialect/Marks.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

#include <deque>
#include <set>

using namespace mlir;

namespace tenure::check {

/// Paths that differ at one point, beyond which the rest are not followed.
static constexpr size_t maxStates = 256;
/// Trips in which a loop must settle into states that it has had before.
static constexpr int64_t maxTrips = 12;
/// Of regions and calls together.
static constexpr unsigned maxRegionDepth = 400;

static void append(States &to, States from) {
  llvm::move(from, std::back_inserter(to));
}

void Interpreter::collect(States &states) {
  for (State &state : states) {
    budget -=
        state.cells.size() + state.accesses.size() * state.accesses.size();
    state.collect([&](const Cell &cell) { checkFate(cell, state); });
  }
  mergeEqual(states);
}

void Interpreter::pass(ValueRange operands, State &state) {
  state.passed = llvm::map_to_vector(
      operands, [&](Value operand) { return get(operand, state); });
}

States Interpreter::runBlock(Block &block, State start) {
  // The leading arguments that nothing is passed to are induction variables.
  size_t passed =
      std::min<size_t>(start.passed.size(), block.getNumArguments());
  setUnknown(block.getArguments().drop_back(passed), start);
  for (auto [argument, fact] :
       llvm::zip(block.getArguments().take_back(passed), start.passed))
    set(argument, fact, start);
  start.passed.clear();

  States states;
  states.push_back(std::move(start));
  for (Operation &op : block) {
    bool isTerminator = &op == &block.back() && block.mightHaveTerminator();
    if (isTerminator && op.getNumSuccessors())
      break;
    size_t before = states.size();
    for (State &state : std::exchange(states, {})) {
      if (!isTerminator || op.getNumRegions()) {
        runOp(&op, std::move(state), states);
        continue;
      }
      if (isa<func::ReturnOp, async::ReturnOp, async::YieldOp>(op))
        for (OpOperand &use : op.getOpOperands())
          checkAlive(use, state);
      pass(op.getOperands(), state);
      states.push_back(std::move(state));
    }
    bool changed = states.size() != before || op.getNumRegions();
    for (Value value : deaths.getDyingAt(&op))
      if (auto number = numbers.find(value); number != numbers.end())
        for (State &state : states)
          changed |= state.forget(number->second);
    if (changed)
      collect(states);
    budget -= states.size();
    if (budget < 0 || states.size() > maxStates) {
      findings.giveUp(&op, "there are too many paths");
      states.resize(budget < 0 ? 0 : maxStates / 4);
    }
    if (states.empty())
      break;
  }
  return states;
}

void Interpreter::followEdges(Operation *terminator, State state,
                              function_ref<void(Block *, State)> next) {
  auto follow = [&](State path, unsigned edge) {
    Block *target = terminator->getSuccessor(edge);
    if (auto branch = dyn_cast<BranchOpInterface>(terminator))
      pass(branch.getSuccessorOperands(edge).getForwardedOperands(), path);
    next(target, std::move(path));
  };
  if (auto branch = dyn_cast<cf::CondBranchOp>(terminator)) {
    Fact condition = get(branch.getCondition(), state);
    return decide(branch, condition, std::move(state),
                  [&](State path, bool taken) {
                    Operation *test = branch.getCondition().getDefiningOp();
                    if (taken && test && test->hasAttr(propagatesAttrName))
                      doubtEarlyExit(path);
                    follow(std::move(path), !taken);
                  });
  }
  // What follows a suspension is seen on the edge that resumes. Stock MLIR
  // shares the block of the last edge with completion, and never takes it.
  if (auto suspend = dyn_cast<async::CoroSuspendOp>(terminator)) {
    follow(state, 1);
    state.assume(suspend, "when the task is destroyed here",
                 Step::oneCondition);
    if (suspend->getParentOp()->hasAttr(coroutineAttrName))
      doubtEarlyExit(state);
    if (!isa<async::CoroFreeOp>(suspend.getCleanupDest()->front()))
      follow(std::move(state), 2);
    return;
  }
  bool isKnown = isa<cf::BranchOp, cf::SwitchOp>(terminator);
  if (!isKnown)
    for (Value operand : terminator->getOperands())
      hide(get(operand, state), state);
  for (unsigned edge : llvm::seq(terminator->getNumSuccessors())) {
    State path = state;
    if (terminator->getNumSuccessors() > 1)
      path.assume(terminator, "on one of these edges",
                  isKnown ? Step::tripCount : Step::guess);
    follow(std::move(path), edge);
  }
}

/// Whether some branch goes back in the order of the text, as each cycle must.
static bool mayHaveCycle(Region &region) {
  llvm::DenseSet<Block *> seen;
  return llvm::any_of(region, [&](Block &block) {
    seen.insert(&block);
    return llvm::any_of(block.getSuccessors(),
                        [&](Block *target) { return seen.contains(target); });
  });
}

States Interpreter::runBranches(Region &region, State start) {
  llvm::SaveAndRestore inLoop(loopDepth, loopDepth + mayHaveCycle(region));
  auto forget = [&](State state, Block *target) {
    std::erase_if(state.facts, [&](const auto &entry) {
      if (entry.first >= values.size())
        return false;
      Value value = values[entry.first];
      return value.getParentRegion() == &region &&
             (!target || !deaths.isLiveInto(value, target));
    });
    States one;
    one.push_back(std::move(state));
    collect(one);
    return std::move(one.front());
  };
  States exits;
  llvm::DenseMap<Block *, std::set<std::vector<int64_t>>> seen;
  std::deque<std::pair<Block *, State>> pending;
  pending.emplace_back(&region.front(), std::move(start));
  for (; !pending.empty() && budget >= 0; pending.pop_front()) {
    Operation *terminator = &pending.front().first->back();
    for (State &state :
         runBlock(*pending.front().first, std::move(pending.front().second))) {
      if (terminator->hasTrait<OpTrait::ReturnLike>() ||
          isa<async::ReturnOp>(terminator)) {
        exits.push_back(forget(std::move(state), nullptr));
        continue;
      }
      followEdges(terminator, std::move(state), [&](Block *target, State path) {
        path = forget(std::move(path), target);
        if (seen[target].size() > maxStates)
          findings.giveUp(terminator, "there are too many paths");
        else if (seen[target].insert(path.getKey()).second)
          pending.emplace_back(target, std::move(path));
      });
    }
  }
  if (!pending.empty())
    findings.giveUp(region.getParentOp(), "there are too many paths");
  return exits;
}

States Interpreter::runRegion(Region &region, State state) {
  llvm::SaveAndRestore deeper(regionDepth, regionDepth + 1);
  if (region.empty())
    return {std::move(state)};
  if (regionDepth > maxRegionDepth) {
    findings.giveUp(region.getParentOp(), "regions nest too deeply");
    return {};
  }
  States states = region.hasOneBlock()
                      ? runBlock(region.front(), std::move(state))
                      : runBranches(region, std::move(state));
  collect(states);
  return states;
}

States Interpreter::runIf(scf::IfOp op, State state) {
  Fact condition = get(op.getCondition(), state);
  bool isOpen = condition.kind == Fact::Truth && !state.getTruth(condition);
  States states;
  decide(op, condition, std::move(state), [&](State path, bool taken) {
    append(states, runRegion(op.getRegion(!taken), std::move(path)));
  });
  if (!isOpen || states.size() != 2)
    return states;
  // If the choice made no difference, it need not be remembered.
  States undecided = states;
  for (State &path : undecided)
    path[get(op.getCondition(), path)].count = -1;
  collect(undecided);
  return undecided.size() == 1 ? undecided : states;
}

/// The states that `trip`, taken any number of times, reaches from `states`.
States Interpreter::repeat(Operation *loop, States states,
                           function_ref<States(State)> trip) {
  llvm::SaveAndRestore inLoop(loopDepth, loopDepth + 1);
  States reached;
  std::set<std::vector<int64_t>> seen;
  for (int64_t trips = 0; !states.empty(); ++trips) {
    if (trips > maxTrips || reached.size() > maxStates) {
      findings.giveUp(loop, "the state of this loop does not settle");
      break;
    }
    collect(states);
    for (State &state : std::exchange(states, {})) {
      if (!seen.insert(state.getKey()).second)
        continue;
      reached.push_back(state);
      reached.back().assume(loop,
                            trips ? "when the loop ends there"
                                  : "when the loop runs no further trip",
                            Step::tripCount);
      state.assume(loop,
                   trips ? "on one more trip of this loop"
                         : "on a trip of this loop",
                   Step::oneCondition);
      append(states, trip(std::move(state)));
    }
  }
  mergeTrips(reached);
  return reached;
}

std::optional<int64_t> Interpreter::getTripCount(Operation *op,
                                                 const State &state) {
  Fact lower, upper, step;
  if (auto loop = dyn_cast<scf::ForOp>(op); loop && !loop.getUnsignedCmp()) {
    lower = get(loop.getLowerBound(), state);
    upper = get(loop.getUpperBound(), state);
    step = get(loop.getStep(), state);
  } else if (auto loop = dyn_cast<affine::AffineForOp>(op);
             loop && loop.hasConstantBounds()) {
    lower = {Fact::Constant, loop.getConstantLowerBound()};
    upper = {Fact::Constant, loop.getConstantUpperBound()};
    step = {Fact::Constant, loop.getStepAsInt()};
  }
  int64_t range = 0;
  if (lower.kind != Fact::Constant || upper.kind != Fact::Constant ||
      step.kind != Fact::Constant || step.number <= 0 ||
      llvm::SubOverflow(upper.number, lower.number, range))
    return std::nullopt;
  return range <= 0 ? 0 : llvm::divideCeilSigned(range, step.number);
}

States Interpreter::runFor(Operation *op, State start) {
  // This many trips of a loop with constant bounds are followed one by one.
  constexpr int64_t exactTrips = 3;
  std::optional<int64_t> count = getTripCount(op, start);
  pass(cast<LoopLikeOpInterface>(op).getInits(), start);
  auto trip = [&](State state) {
    return runRegion(op->getRegion(0), std::move(state));
  };
  States states;
  states.push_back(std::move(start));
  for (int64_t done = 0; done < std::min(count.value_or(0), exactTrips);
       ++done) {
    llvm::SaveAndRestore inLoop(loopDepth, loopDepth + 1);
    collect(states);
    auto before = llvm::map_to_vector(states, std::mem_fn(&State::getKey));
    for (State &state : std::exchange(states, {}))
      append(states, trip(std::move(state)));
    collect(states);
    if (before == llvm::map_to_vector(states, std::mem_fn(&State::getKey)))
      return states;
  }
  return count && *count <= exactTrips ? states
                                       : repeat(op, std::move(states), trip);
}

States Interpreter::runWhile(scf::WhileOp op, State start) {
  pass(op.getInits(), start);
  States exits, first;
  first.push_back(std::move(start));
  repeat(op, std::move(first), [&](State state) {
    States next;
    for (State &tested : runRegion(op.getBefore(), std::move(state))) {
      Fact condition = tested.passed.front();
      tested.passed.erase(tested.passed.begin());
      decide(op.getConditionOp(), condition, std::move(tested),
             [&](State path, bool goesOn) {
               if (goesOn)
                 append(next, runRegion(op.getAfter(), std::move(path)));
               else
                 exits.push_back(std::move(path));
             });
    }
    return next;
  });
  return exits;
}

/// Parallel loops, linalg bodies and the like: any region, any number of times.
States Interpreter::runOtherRegions(Operation *op, State start) {
  bool isUnknown = getOwnEffects(op).unknown;
  States states;
  states.push_back(std::move(start));
  if (!op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    states = repeat(op, std::move(states), [&](State state) {
      if (isUnknown)
        state.assume(op, "if this unknown op runs its region", Step::guess);
      States next;
      for (Region &region : op->getRegions())
        append(next, runRegion(region, state));
      for (State &path : next)
        for (Fact fact : std::exchange(path.passed, {}))
          hide(fact, path);
      return next;
    });
  for (State &state : states) {
    if (isUnknown)
      state.assume(op, "after this unknown op", Step::guess);
    runPlainOp(op, state);
  }
  return states;
}

States Interpreter::runRegionOp(Operation *op, State state) {
  if (auto call = dyn_cast<CallOpInterface>(op))
    return runCall(call, std::move(state));
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return runIf(branch, std::move(state));
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return runWhile(loop, std::move(state));
  if (auto task = dyn_cast<async::ExecuteOp>(op))
    return runExecute(task, std::move(state));
  if (isa<scf::ForOp, affine::AffineForOp>(op))
    return runFor(op, std::move(state));
  if (!isa<scf::IndexSwitchOp, affine::AffineIfOp, scf::ExecuteRegionOp,
           memref::AllocaScopeOp>(op))
    return runOtherRegions(op, std::move(state));
  States states;
  for (Region &region : op->getRegions()) {
    State path = state;
    if (op->getNumRegions() > 1)
      path.assume(op, "in one of these cases", Step::tripCount);
    append(states, runRegion(region, std::move(path)));
  }
  return states;
}

void Interpreter::runOp(Operation *op, State state, States &results) {
  if (op->getNumRegions() || isa<CallOpInterface>(op)) {
    std::shared_ptr<const Step> trail = state.trail;
    States states = runRegionOp(op, std::move(state));
    for (State &path : states)
      for (auto [result, fact] :
           llvm::zip(op->getResults(), std::exchange(path.passed, {})))
        set(result, fact, path);
    collect(states);
    // With one outcome, it does not matter which way it was reached.
    if (states.size() == 1)
      states.front().trail = trail;
    return append(results, std::move(states));
  }

  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    Fact condition = get(select.getCondition(), state);
    if (isBuffer(select) || isHandle(select) || select.getType().isInteger(1) ||
        isa<FunctionType>(select.getType()))
      return decide(
          op, condition, std::move(state), [&](State path, bool taken) {
            set(select, get(op->getOperand(taken ? 1 : 2), path), path);
            results.push_back(std::move(path));
          });
  }
  if (isa<cf::AssertOp>(op)) {
    std::shared_ptr<const Step> trail = state.trail;
    Fact condition = get(op->getOperand(0), state);
    return decide(op, condition, std::move(state), [&](State path, bool holds) {
      path.trail = trail;
      if (holds)
        results.push_back(std::move(path));
    });
  }
  if (!runScalarOp(op, state) && !runViewOp(op, state) &&
      !runAsyncOp(op, state) && !runListOp(op, state))
    runPlainOp(op, state);
  results.push_back(std::move(state));
}

} // namespace tenure::check
