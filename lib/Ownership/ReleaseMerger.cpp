#include "Ownership/ReleaseMerger.h"

#include "Analysis/Effects.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenure {

static WalkResult stopIfBusy(Operation *op) {
  OpEffects effects = getOwnEffects(op);
  bool allocates = !isa<memref::AllocaOp>(op) &&
                   llvm::any_of(effects.onBuffers, [](BufferEffect effect) {
                     return effect.kind == EffectKind::Allocate;
                   });
  return effects.unknown || allocates ? WalkResult::interrupt()
                                      : WalkResult::advance();
}

Operation *ReleaseMerger::getLastBusyOp(Block *block) {
  auto [entry, isNew] = lastBusyOps.try_emplace(block);
  if (isNew)
    for (Operation &op : llvm::reverse(block->without_terminator()))
      if (op.walk(stopIfBusy).wasInterrupted())
        return entry->second = &op;
  return entry->second;
}

Operation *ReleaseMerger::getQuietSelection(const ReleasePoint &point) {
  bool isEdge = point.kind == ReleasePoint::Kind::Edge;
  if (isEdge && isSelection(point.op))
    return point.op;
  Block *block = point.op ? point.op->getBlock() : point.block;
  if (!isSelection(block->getParentOp()) || !block->getParent()->hasOneBlock())
    return nullptr;
  Operation *busy = getLastBusyOp(block);
  bool isQuiet = !busy || (point.op && !point.op->isBeforeInBlock(busy));
  return isQuiet ? block->getParentOp() : nullptr;
}

void ReleaseMerger::merge(SmallVectorImpl<ReleasePoint> &points, Value buffer) {
  if (points.size() < 2)
    return;
  llvm::SmallMapVector<Operation *, SmallVector<ReleasePoint, 2>, 2> inArms;
  SmallVector<ReleasePoint> pending(points.rbegin(), points.rend());
  points.clear();
  while (!pending.empty()) {
    ReleasePoint point = pending.pop_back_val();
    Operation *selection = getQuietSelection(point);
    if (!selection || selection == buffer.getParentBlock()->getParentOp()) {
      points.push_back(point);
      continue;
    }
    auto &arms = inArms[selection];
    arms.push_back(point);
    if (arms.size() == selection->getNumRegions()) {
      arms.clear();
      pending.push_back(ReleasePoint::after(selection));
    }
  }
  for (auto &entry : inArms)
    llvm::append_range(points, entry.second);
}

} // namespace tenure
