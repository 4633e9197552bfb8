#include "Analysis/Overlap.h"

#include "Analysis/Effects.h"
#include "Analysis/Roots.h"
#include "Dialect/Marks.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// A root that is merged from more values than this stays unexplained.
static constexpr size_t maxMergedValues = 32;

static FunctionOpInterface getFunctionOfArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return {};
  return dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

static bool isArgumentWith(Value value, StringRef attribute) {
  FunctionOpInterface function = getFunctionOfArgument(value);
  return function && function.getArgAttr(
                         cast<BlockArgument>(value).getArgNumber(), attribute);
}

/// The values that flow into `value`; none if it is not a merge that we know.
static SmallVector<Value, 2> getMergedValues(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned position = argument ? argument.getArgNumber()
                               : cast<OpResult>(value).getResultNumber();
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return {select.getTrueValue(), select.getFalseValue()};
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return {branch.thenYield().getOperand(position),
            branch.elseYield().getOperand(position)};
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (argument && argument.getOwner() == loop.getBeforeBody())
      return {loop.getInits()[position],
              loop.getYieldOp().getOperand(position)};
    return {loop.getConditionOp().getArgs()[position]};
  }
  if (isa<scf::ForOp, affine::AffineForOp>(op)) {
    auto loop = cast<LoopLikeOpInterface>(op);
    position -= argument ? 1 : 0;
    return {loop.getInits()[position], loop.getYieldedValues()[position]};
  }
  return {};
}

SmallVector<Value, 2> OverlapAnalysis::getOrigins(Value root) {
  auto [entry, isNew] = origins.try_emplace(root);
  if (!isNew)
    return entry->second;
  llvm::SmallSetVector<Value, 4> reached;
  reached.insert(root);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (reached.size() > maxMergedValues)
      return entry->second = {root};
    SmallVector<Value, 2> merged = getMergedValues(reached[next]);
    if (merged.empty())
      entry->second.push_back(reached[next]);
    for (Value value : merged)
      reached.insert(getRoot(value));
  }
  return entry->second;
}

bool OverlapAnalysis::isConstant(Value root) {
  auto use = root.getDefiningOp<memref::GetGlobalOp>();
  auto global = use ? symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
                          use, use.getNameAttr())
                    : nullptr;
  return global && global.getConstant();
}

/// Whether `op` only reads, writes, measures or frees `buffer`.
static bool keepsNoHandle(Operation *op, Value buffer) {
  if (isa<memref::DimOp, memref::RankOp, linalg::LinalgOp>(op))
    return true;
  OpEffects effects = getOwnEffects(op);
  return !effects.unknown && llvm::none_of(op->getResults(), isBuffer) &&
         op->getName().getDialectNamespace() != "bufferization" &&
         !isa<memref::DmaStartOp, affine::AffineDmaStartOp>(op) &&
         llvm::any_of(effects.onBuffers, [&](BufferEffect effect) {
           return effect.buffer == buffer;
         });
}

bool isOnlyRead(Value buffer) {
  return llvm::all_of(buffer.getUsers(), [&](Operation *user) {
    if (user->getNumResults() == 1 &&
        getViewSource(user->getResult(0)) == buffer)
      return isOnlyRead(user->getResult(0));
    OpEffects effects = getOwnEffects(user);
    bool isRead = isa<memref::DimOp, linalg::LinalgOp>(user);
    for (BufferEffect effect : effects.onBuffers) {
      if (effect.buffer == buffer && effect.kind != EffectKind::Read)
        return false;
      isRead |= effect.buffer == buffer;
    }
    return isRead && !effects.unknown &&
           llvm::none_of(user->getResults(), isBuffer);
  });
}

static bool escapes(Value root) {
  Operation *home = root.getParentRegion()->getParentOfType<async::ExecuteOp>();
  SmallVector<Value> views = {root};
  while (!views.empty()) {
    Value view = views.pop_back_val();
    for (Operation *user : view.getUsers()) {
      if (user->getParentOfType<async::ExecuteOp>() != home)
        return true;
      size_t known = views.size();
      for (Value result : user->getResults())
        if (getViewSource(result) == view)
          views.push_back(result);
      if (views.size() == known && !keepsNoHandle(user, view))
        return true;
    }
  }
  return false;
}

bool OverlapAnalysis::isShared(Value buffer) {
  Value root = getRoot(buffer);
  auto [entry, isNew] = shared.try_emplace(root);
  // The caller can see what is written to an argument, if a task fails.
  if (isNew)
    entry->second =
        isFreshAllocation(root) ||
                (isArgumentWith(root, "llvm.noalias") && isOnlyRead(root))
            ? escapes(root)
            : !isConstant(root);
  return entry->second;
}

bool OverlapAnalysis::hasOwnIdentity(Value buffer) {
  Value root = getRoot(buffer);
  return isFreshAllocation(root) || isConstant(root);
}

bool OverlapAnalysis::originsOverlap(Value first, Value second) {
  if (first == second)
    return true;
  if (!isShared(first) || !isShared(second))
    return false;
  auto firstGlobal = first.getDefiningOp<memref::GetGlobalOp>();
  auto secondGlobal = second.getDefiningOp<memref::GetGlobalOp>();
  if (firstGlobal && secondGlobal)
    return firstGlobal.getName() == secondGlobal.getName();
  auto isExplained = [](Value origin) {
    return isFreshAllocation(origin) || getFunctionOfArgument(origin) ||
           origin.getDefiningOp<memref::GetGlobalOp>();
  };
  if (!isExplained(first) || !isExplained(second))
    return true;
  if (isFreshAllocation(first) || isFreshAllocation(second) ||
      isArgumentWith(first, "llvm.noalias") ||
      isArgumentWith(second, "llvm.noalias"))
    return false;
  return !isArgumentWith(first, distinctAttrName) ||
         !isArgumentWith(second, distinctAttrName);
}

bool OverlapAnalysis::isNewerAllocation(Value root, Value other) {
  return isFreshAllocation(root) &&
         dominance.properlyDominates(other, root.getDefiningOp());
}

static bool areDeclaredDistinct(Value first, Value second) {
  for (Value left = first; left; left = getViewSource(left))
    if (auto declaration = left.getDefiningOp<memref::DistinctObjectsOp>())
      for (Value right = second; right; right = getViewSource(right))
        if (right.getDefiningOp() == declaration && right != left)
          return true;
  return false;
}

bool OverlapAnalysis::mayOverlap(Value first, Value second) {
  if (areDeclaredDistinct(first, second))
    return false;
  first = getRoot(first);
  second = getRoot(second);
  if (first == second)
    return true;
  if (!isShared(first) || !isShared(second) ||
      isNewerAllocation(first, second) || isNewerAllocation(second, first))
    return false;
  SmallVector<Value, 2> others = getOrigins(second);
  return llvm::any_of(getOrigins(first), [&](Value origin) {
    return llvm::any_of(
        others, [&](Value other) { return originsOverlap(origin, other); });
  });
}

} // namespace tenure
