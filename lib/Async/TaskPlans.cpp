#include "Async/TaskPlans.h"

#include "Analysis/Effects.h"
#include "Async/Coroutines.h"
#include "Async/RefCount.h"
#include "Dialect/Marks.h"
#include "Report/Report.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace tenure {

namespace {
/// What a function, or anything that it calls or starts, may do.
enum Behaviour : unsigned {
  CallsUnknownCode = 1,
  UsesAtomics = 2,
  LoopsUncounted = 4,
  WaitsBlocking = 8,
  /// Has a handle that it did not get as an argument, and that its own tasks
  /// are not sure to complete.
  HasOpenHandles = 16,
  StartsTasks = 32,
  Fails = 64,
};

struct Summary {
  unsigned behaviour = CallsUnknownCode;
  std::optional<Cost> cost;

  bool does(unsigned bits) const { return behaviour & bits; }
  /// Whether it may wait by means that the runtime does not see.
  bool mayStall() const {
    return does(CallsUnknownCode) ||
           (does(UsesAtomics) && does(LoopsUncounted));
  }
};
} // namespace

/// Whether the group gets exactly its size in members, before it is awaited.
static bool isFilled(async::RuntimeCreateGroupOp create) {
  LinearForm missing = LinearForm::of(create.getSize());
  Block *block = create->getBlock();
  Operation *firstWait = &block->back();
  for (Operation *user : create->getUsers())
    if (Operation *here = block->findAncestorOpInBlock(*user);
        here && isa<async::RuntimeAwaitOp>(user) &&
        here->isBeforeInBlock(firstWait))
      firstWait = here;
  for (Operation *user : create->getUsers()) {
    if (isa<async::RuntimeAwaitOp, async::RuntimeAwaitAndResumeOp,
            async::RuntimeIsErrorOp>(user) ||
        getWrittenChange(user))
      continue;
    if (!isa<async::RuntimeAddToGroupOp>(user))
      return false;
    LinearForm times{1, {}};
    for (; user->getBlock() != block; user = user->getParentOp()) {
      std::optional<LinearForm> trips = getTripCount(user->getParentOp());
      if (!trips || (!trips->terms.empty() && !times.terms.empty()))
        return false;
      if (trips->terms.empty())
        std::swap(*trips, times);
      times = LinearForm().add(*trips, std::max<int64_t>(times.constant, 0));
    }
    missing.add(times, -1);
    if (!user->isBeforeInBlock(firstWait))
      return false;
  }
  return missing == LinearForm();
}

/// Whether the handles that `op` gives are its operands, or were put there.
static bool forwardsHandles(Operation *op) {
  return isa<RegionBranchOpInterface, arith::SelectOp, async::RuntimeLoadOp>(
      op);
}

/// What `op` does itself, if it is not a direct call.
static unsigned getBehaviour(Operation *op, func::FuncOp function) {
  if (isa<async::RuntimeAwaitOp>(op))
    return WaitsBlocking;
  if (auto group = dyn_cast<async::RuntimeCreateGroupOp>(op))
    return isFilled(group) ? 0 : HasOpenHandles;
  if (isa<async::RuntimeCreateOp>(op))
    return isCoroutine(function) &&
                   llvm::is_contained(function.back().back().getOperands(),
                                      op->getResult(0))
               ? 0
               : HasOpenHandles;
  if (isa<async::CoroIdOp>(op) && !isCoroutine(function))
    return CallsUnknownCode;
  if (op->hasAttr(assertAttrName))
    return Fails;
  if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op))
    return UsesAtomics;

  unsigned behaviour = 0;
  if (isa<scf::WhileOp>(op) ||
      llvm::any_of(op->getRegions(), [](Region &region) {
        return !getRepeatedBlocks(region).empty();
      }))
    behaviour |= LoopsUncounted;
  if (llvm::any_of(op->getResultTypes(), isAsyncHandle) && !forwardsHandles(op))
    behaviour |= HasOpenHandles;
  bool isKnown =
      op == function || isa<vector::PrintOp, cf::AssertOp>(op) ||
      op->getNumSuccessors() != 0 ||
      isa_and_present<async::AsyncDialect, TenureDialect>(op->getDialect()) ||
      !getOwnEffects(op).unknown;
  return isKnown ? behaviour : behaviour | CallsUnknownCode;
}

namespace {
class Planner {
public:
  explicit Planner(ModuleOp module) : symbols(module) {
    // Threaded loops call this function of the runtime.
    if (Operation *workerCount = symbols.lookup(workerCountName))
      summaries[workerCount] = {0, Cost(1)};
    const CallGraph graph(module);
    for (auto scc = llvm::scc_begin(&graph); !scc.isAtEnd(); ++scc) {
      SetVector<func::FuncOp> functions;
      for (const CallGraphNode *node : *scc)
        if (!node->isExternal())
          if (auto function = dyn_cast<func::FuncOp>(
                  node->getCallableRegion()->getParentOp());
              function && function->getParentOp() == module)
            functions.insert(function);
      summarize(functions, scc.hasCycle());
      for (func::FuncOp function : functions)
        findOneOfMany(function);
    }
  }

  TaskPlan plan(func::FuncOp function) {
    const Summary &summary = summaries[function];
    auto count = function->getAttrOfType<IntegerAttr>(dependenciesAttrName);
    bool hasNestedHandles = false, onlyDependencies = true;
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
      if (auto value = dyn_cast<async::ValueType>(type))
        hasNestedHandles |= isAsyncHandle(value.getValueType());
      onlyDependencies &=
          !isAsyncHandle(type) || (count && int64_t(index) < count.getInt());
    }
    // Once its arguments are ready, it needs nothing more from outside.
    bool isClosed = !summary.mayStall() && !summary.does(HasOpenHandles) &&
                    !hasNestedHandles;

    TaskPlan plan;
    plan.neverBlocks = summary.does(WaitsBlocking)
                           ? isClosed && onlyDependencies
                           : !summary.mayStall();
    plan.lendsFrame = lendsFrame(function);
    plan.isOneOfMany = oneOfMany.contains(function);
    if (isClosed && summary.cost && !plan.isOneOfMany &&
        !(plan.lendsFrame && summary.does(Fails))) {
      plan.extents = summary.cost->extents;
      plan.whenBusyUpTo = summary.cost->getLargestExtent(shortCost);
      // The oldest tasks of a tree are its largest, so few are enough. Each
      // more multiplies the tasks that get queued by the depth of the tree.
      plan.busyQueueLength = summary.does(StartsTasks) ? 2 : 16;
      if (!summary.does(StartsTasks))
        plan.alwaysUpTo = summary.cost->getLargestExtent(tinyCost);
    }
    if (isSpawned(function))
      report(function.getLoc(), plan, isClosed);
    return plan;
  }

private:
  static void report(Location location, const TaskPlan &plan, bool isClosed) {
    if (!plan.mayRunInline())
      return reportRefused(
          Stage::Async, location, "inline-task",
          !isClosed ? Refusal("the task may wait for its creator",
                              "pass it the handles that it needs, and call "
                              "only functions of this module")
          : plan.isOneOfMany
              ? Refusal(
                    "the task is one of too many that one function spells out",
                    "start the tasks from a loop")
              : "the task may run long");
    reportDone(Stage::Async, location, "inline-task",
               Twine("the task runs inline when its inputs are ready") +
                   (plan.extents.empty() ? "" : " and its loops are short") +
                   (plan.alwaysUpTo ? "" : " and the other threads have work"));
  }

  func::FuncOp getCallee(Operation &op) const {
    auto call = dyn_cast<func::CallOp>(op);
    return call ? symbols.lookup<func::FuncOp>(call.getCalleeAttr().getAttr())
                : nullptr;
  }

  bool startsTask(Operation &op) const {
    func::FuncOp callee = getCallee(op);
    return callee && isSpawned(callee);
  }

  /// Whether a task that `function` starts might use one of its stack buffers.
  bool lendsFrame(func::FuncOp function) {
    bool hasStackBuffers = false, passesBuffers = false;
    function.walk([&](Operation *op) {
      hasStackBuffers |= isa<memref::AllocaOp>(op);
      if (!isa<CallOpInterface>(op) ||
          llvm::none_of(op->getOperands(), isBuffer))
        return;
      func::FuncOp callee = getCallee(*op);
      passesBuffers |= llvm::any_of(op->getResultTypes(), isAsyncHandle) ||
                       (callee && summaries[callee].does(StartsTasks));
    });
    return hasStackBuffers && passesBuffers;
  }

  void findOneOfMany(func::FuncOp function) {
    constexpr size_t many = 128;
    SmallVector<Operation *> tasks;
    DenseSet<Block *> repeated = getRepeatedBlocks(function.getBody());
    for (Operation &op : function.getOps())
      if (startsTask(op) && !repeated.contains(op.getBlock()))
        tasks.push_back(getCallee(op));
    if (tasks.size() > many)
      oneOfMany.insert_range(tasks);
  }

  /// Summarises functions that call one another, after all that they call.
  void summarize(const SetVector<func::FuncOp> &functions, bool isRecursive) {
    unsigned behaviour = isRecursive ? LoopsUncounted : 0;
    for (func::FuncOp function : functions)
      function.walk([&](Operation *op) {
        func::FuncOp callee = getCallee(*op);
        if (!callee)
          behaviour |= getBehaviour(op, function);
        else if (!functions.contains(callee))
          behaviour |= summaries[callee].behaviour;
        if (callee && isSpawned(callee))
          behaviour |= StartsTasks;
      });

    // A recursion is as costly as all of its functions together.
    std::optional<Cost> cost = Cost();
    for (func::FuncOp function : functions) {
      std::optional<Cost> own = estimate(function, functions);
      if (!own || (isRecursive && !own->extents.empty())) {
        cost.reset();
        break;
      }
      *cost += *own;
    }
    for (func::FuncOp function : functions)
      summaries[function] = {behaviour, cost};
  }

  std::optional<Cost> estimate(func::FuncOp function,
                               const SetVector<func::FuncOp> &recursion) {
    // Starting a task is a chance to feed idle threads, so a recursion is short
    // enough if it does that at every level.
    DominanceInfo dominance;
    auto followsStart = [&](Operation *call) {
      return function
          .walk([&](func::CallOp other) {
            return startsTask(*other) && dominance.dominates(other, call)
                       ? WalkResult::interrupt()
                       : WalkResult::advance();
          })
          .wasInterrupted();
    };
    return estimateCost(
        function.getBody(), [&](Operation &op) { return startsTask(op); },
        [&](func::CallOp call) -> std::optional<Cost> {
          func::FuncOp callee = getCallee(*call);
          if (!recursion.contains(callee))
            return summaries[callee].cost;
          if (isSpawned(function) || followsStart(call))
            return Cost(10);
          return std::nullopt;
        });
  }

  SymbolTable symbols;
  DenseMap<Operation *, Summary> summaries;
  DenseSet<Operation *> oneOfMany;
};
} // namespace

llvm::MapVector<func::FuncOp, TaskPlan> planTasks(ModuleOp module) {
  llvm::MapVector<func::FuncOp, TaskPlan> plans;
  std::optional<Planner> planner;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!isCoroutine(function))
      continue;
    if (!planner)
      planner.emplace(module);
    plans[function] = planner->plan(function);
  }
  return plans;
}

} // namespace tenure
