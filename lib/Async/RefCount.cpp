#include "Async/RefCount.h"

#include "Async/Coroutines.h"
#include "Async/Unwinding.h"
#include "Dialect/Marks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenure {

void createCountChange(OpBuilder &builder, Value value, int64_t change) {
  Location location = value.getLoc();
  IntegerAttr count = builder.getI64IntegerAttr(std::abs(change));
  if (isa<HoldType>(value.getType()))
    change > 0 ? void(AddRefOp::create(builder, location, value, count))
               : void(DropRefOp::create(builder, location, value, count));
  else if (change > 0)
    async::RuntimeAddRefOp::create(builder, location, value, count);
  else
    async::RuntimeDropRefOp::create(builder, location, value, count);
}

int64_t getWrittenChange(Operation *op) {
  int sign = isa<AddRefOp, async::RuntimeAddRefOp>(op) -
             isa<DropRefOp, async::RuntimeDropRefOp>(op);
  return sign ? sign * op->getAttrOfType<IntegerAttr>("count").getInt() : 0;
}

/// The successor to which a branch passes `use`, if any.
static std::optional<unsigned> getForwardingExit(OpOperand &use) {
  auto branch = dyn_cast<BranchOpInterface>(use.getOwner());
  for (unsigned exit = 0; branch && exit < branch->getNumSuccessors(); ++exit) {
    OperandRange passed =
        branch.getSuccessorOperands(exit).getForwardedOperands();
    if (!passed.empty() &&
        use.getOperandNumber() - passed.getBeginOperandIndex() < passed.size())
      return exit;
  }
  return std::nullopt;
}

int getDefaultCountChange(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<async::RuntimeStoreOp>(op))
    return use.getOperandNumber() == 0;
  if (op->getNumSuccessors() != 0)
    return getForwardingExit(use).has_value();
  return isa<CallOpInterface, RegionBranchOpInterface>(op) ||
         op->hasTrait<OpTrait::IsTerminator>();
}

/// Whether `value` names an object without bringing a reference to it.
static bool isAlias(Value value) {
  return isa_and_present<arith::SelectOp, async::RuntimeLoadOp,
                         UnrealizedConversionCastOp>(value.getDefiningOp());
}

namespace {
/// Plans the counts of one function, and then inserts them.
class Counter {
public:
  Counter(FunctionOpInterface function, ArrayRef<RefCountPolicy> policies)
      : policies(policies), unwinding(function),
        graph(function, [&](Block *block) { return unwinding.isExit(block); }) {
    unwinding.findEdges(graph);
  }

  LogicalResult plan(Value value) {
    Operation *definer = value.getDefiningOp();
    if (definer ? !graph.contains(definer)
                : !graph.contains(value.getParentBlock()))
      return success();
    // One reference to a coroutine's result goes to the caller, and completing
    // it drops the other.
    bool isResult = unwinding.isResult(value);
    if (isResult && isa_and_present<async::RuntimeCreateOp>(definer))
      return planBorrowedUses(value, /*movesAtLastUse=*/false);

    int64_t written = 0;
    bool hasWrittenAdd = false;
    for (Operation *user : value.getUsers()) {
      written += getWrittenChange(user);
      hasWrittenAdd |= getWrittenChange(user) > 0;
    }
    if (written < 0 && hasWrittenAdd)
      return success();
    if (int extra = isAlias(value) + isResult)
      addsAfter.push_back(
          {value, extra,
           definer ? ReleasePoint::after(definer)
                   : ReleasePoint::atStart(value.getParentBlock())});
    return written < 0 ? planBorrowedUses(value, /*movesAtLastUse=*/true)
                       : planOwnedUses(value);
  }

  void apply(MLIRContext *context) {
    OpBuilder builder(context);
    ReleaseInserter inserter;
    // Later insertions at a point come first, and adds must precede drops.
    auto insert = [&](ArrayRef<Change> changes) {
      for (const Change &change : changes) {
        inserter.setInsertionPoint(builder, change.point);
        createCountChange(builder, change.value, change.amount);
      }
    };
    insert(drops);
    unwinding.apply(inserter);
    insert(addsAfter);
    for (const Change &change : addsBefore) {
      builder.setInsertionPoint(change.point.op);
      createCountChange(builder, change.value, change.amount);
    }
  }

private:
  struct Change {
    Value value;
    int64_t amount;
    ReleasePoint point;
  };

  /// What one op, or one way out of a terminator, does with a value.
  struct Demand {
    int64_t taken = 0, dropped = 0;
    bool borrows = false;
  };
  using Demands =
      llvm::SmallMapVector<std::pair<Operation *, unsigned>, Demand, 4>;

  int getChange(OpOperand &use) const {
    for (const RefCountPolicy &policy : policies)
      if (std::optional<int> change = policy(use))
        return *change;
    return getDefaultCountChange(use);
  }

  FailureOr<Demands> getDemands(Value value) const {
    Demands demands;
    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      if (!graph.contains(user))
        continue;
      int change = getChange(use);
      if (change < 0 && user->mightHaveTrait<OpTrait::IsTerminator>() &&
          !user->getNextNode())
        return user->emitOpError("is a terminator, so a reference counting "
                                 "policy cannot drop an operand after it");
      Demand &demand = demands[{user, getForwardingExit(use).value_or(0)}];
      demand.taken += std::max(change, 0);
      demand.dropped += std::max(-change, 0);
      demand.borrows |= change <= 0;
    }
    return demands;
  }

  void addForUse(Value value, int64_t amount, Operation *user, unsigned exit) {
    if (amount == 0)
      return;
    if (user->getNumSuccessors() > 1)
      addsAfter.push_back({value, amount, ReleasePoint::onEdge(user, exit)});
    else
      addsBefore.push_back({value, amount, ReleasePoint::after(user)});
  }

  /// For a value whose own reference somebody else sees to.
  LogicalResult planBorrowedUses(Value value, bool movesAtLastUse) {
    FailureOr<Demands> demands = getDemands(value);
    if (failed(demands))
      return failure();
    LiveRange range(graph, value);
    for (auto [site, demand] : *demands) {
      auto [user, exit] = site;
      if (!demand.taken || user->hasTrait<OpTrait::IsTerminator>())
        continue;
      bool moves = movesAtLastUse && !range.isLiveAfter(user);
      addForUse(value, demand.taken - moves, user, exit);
    }
    return success();
  }

  LogicalResult planOwnedUses(Value value) {
    FailureOr<Demands> demands = getDemands(value);
    if (failed(demands))
      return failure();
    LiveRange range(graph, value);
    // After this op another thread may resume the coroutine, so nothing may
    // come between it and the suspension.
    for (Operation *user : value.getUsers())
      if (isa<async::RuntimeAwaitAndResumeOp>(user) && graph.contains(user))
        range.addUse(graph.at(&user->getBlock()->back()));

    SmallVector<ReleasePoint, 2> handedOn;
    DenseSet<std::pair<Operation *, unsigned>> lastUses;
    for (auto [site, demand] : *demands) {
      auto [user, exit] = site;
      if (!demand.taken && !demand.dropped)
        continue;
      bool isBranch =
          graph.getNodeAt(graph.at(user)).branch == user && !isSelection(user);
      bool isLast =
          isBranch ? !range.isLiveOnEdge(user, exit) : !range.isLiveAfter(user);
      bool moves = isLast && demand.taken && (isBranch || !demand.borrows);
      addForUse(value, demand.taken - moves, user, exit);
      if (demand.dropped)
        drops.push_back({value, -demand.dropped, ReleasePoint::after(user)});
      if (moves || (isLast && demand.dropped)) {
        lastUses.insert({user, isBranch ? exit : ~0U});
        handedOn.push_back(isBranch ? ReleasePoint::onEdge(user, exit)
                                    : ReleasePoint::after(user));
      }
    }

    auto ends = range.getReleasePoints([&](const ReleasePoint &point) {
      bool isEdge = point.kind == ReleasePoint::Kind::Edge;
      return lastUses.contains({point.op, isEdge ? point.exit : ~0U});
    });
    for (const ReleasePoint &end : ends)
      drops.push_back({value, -1, end});
    llvm::append_range(ends, handedOn);
    unwinding.add(value, range, ends);
    return success();
  }

  ArrayRef<RefCountPolicy> policies;
  Unwinding unwinding;
  FlowGraph graph;
  /// The points of `addsBefore` only name the op that they precede.
  SmallVector<Change> drops, addsAfter, addsBefore;
};
} // namespace

static bool onlyBorrows(Operation *op) {
  return isa<async::RuntimeAwaitOp, async::RuntimeIsErrorOp,
             async::RuntimeLoadOp, async::RuntimeAddToGroupOp, KeepOp, AddRefOp,
             async::RuntimeAddRefOp>(op);
}

/// Takes `amount` off an add_ref or drop_ref. Returns whether that erased it.
static bool reduceCount(Operation *op, int64_t amount) {
  int64_t rest = std::abs(getWrittenChange(op)) - amount;
  if (rest == 0)
    op->erase();
  else
    op->setAttr("count", Builder(op).getI64IntegerAttr(rest));
  return rest == 0;
}

/// Cancels the `written` add_refs of `block` against later drops. The value's
/// own reference covers for a pair, up to the first op that may take it.
static void cancelPairs(Block &block, const DenseSet<Operation *> &written) {
  struct Open {
    SmallVector<Operation *, 1> adds;
    bool mayBeTaken = false;
  };
  DenseMap<Value, Open> open;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.getNumRegions() != 0)
      open.shrink_and_clear();
    if (getWrittenChange(&op) < 0) {
      Open &state = open[op.getOperand(0)];
      bool erased = false;
      while (!erased && !state.adds.empty()) {
        int64_t amount = std::min(getWrittenChange(state.adds.back()),
                                  -getWrittenChange(&op));
        if (reduceCount(state.adds.back(), amount))
          state.adds.pop_back();
        erased = reduceCount(&op, amount);
      }
      continue;
    }
    for (Value operand : op.getOperands()) {
      auto found = open.find(operand);
      if (found == open.end())
        continue;
      if (found->second.mayBeTaken)
        found->second = {};
      else
        found->second.mayBeTaken = !onlyBorrows(&op);
    }
    if (written.contains(&op))
      open[op.getOperand(0)].adds.push_back(&op);
  }
}

static LogicalResult countIn(FunctionOpInterface function,
                             ArrayRef<RefCountPolicy> policies) {
  SmallVector<Value> values;
  DenseSet<Operation *> writtenAdds;
  SetVector<Block *> blocksWithAdds;
  auto collect = [&](ValueRange defined) {
    for (Value value : defined)
      if (isCounted(value.getType()))
        values.push_back(value);
  };
  function->walk<WalkOrder::PreOrder>([&](Block *block) {
    collect(block->getArguments());
    for (Operation &op : *block) {
      collect(op.getResults());
      if (getWrittenChange(&op) > 0 && !isAlias(op.getOperand(0))) {
        writtenAdds.insert(&op);
        blocksWithAdds.insert(block);
      }
    }
  });
  if (values.empty())
    return success();

  Counter counter(function, policies);
  for (Value value : values)
    if (failed(counter.plan(value)))
      return failure();
  counter.apply(function.getContext());
  for (Block *block : blocksWithAdds)
    cancelPairs(*block, writtenAdds);
  function->setAttr(countedAttrName, UnitAttr::get(function.getContext()));
  return success();
}

LogicalResult countReferences(ModuleOp module,
                              ArrayRef<RefCountPolicy> policies) {
  WalkResult result =
      module.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
        if (!function->hasAttr(countedAttrName) &&
            failed(countIn(function, policies)))
          return WalkResult::interrupt();
        return WalkResult::skip();
      });
  return failure(result.wasInterrupted());
}

} // namespace tenure
