#include "Planning/Carried.h"

#include "Planning/Sizes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// The allocation that `handOver` passes on, if its own block makes it.
static memref::AllocOp getFresh(OpOperand &handOver) {
  auto alloc = handOver.get().getDefiningOp<memref::AllocOp>();
  bool fits = alloc && isPlannable(alloc) &&
              alloc->getDiscardableAttrs().empty() &&
              alloc->getBlock() == handOver.getOwner()->getBlock();
  return fits ? alloc : nullptr;
}

static void findCarried(scf::WhileOp loop, SmallVector<CarriedBuffer> &found) {
  MutableOperandRange forwarded = loop.getConditionOp().getArgsMutable();
  auto getYield = [&](unsigned slot) -> OpOperand & {
    return loop.getYieldOp()->getOpOperand(slot);
  };
  // Renewed after the test, which passes the buffer through.
  for (auto [position, passOn] : llvm::enumerate(forwarded)) {
    auto passing = dyn_cast<BlockArgument>(passOn.get());
    if (!passing || passing.getOwner() != loop.getBeforeBody())
      continue;
    unsigned slot = passing.getArgNumber();
    if (memref::AllocOp fresh = getFresh(getYield(slot)))
      found.push_back(
          {&loop->getOpOperand(slot), loop.getAfterArguments()[position], fresh,
           &getYield(slot), loop->getResult(position), passing, &passOn});
  }
  // Renewed before the test.
  for (BlockArgument old : loop.getBeforeArguments()) {
    unsigned slot = old.getArgNumber();
    auto passing = dyn_cast<BlockArgument>(getYield(slot).get());
    if (!passing || passing.getOwner() != loop.getAfterBody())
      continue;
    OpOperand &handOver = forwarded[passing.getArgNumber()];
    if (memref::AllocOp fresh = getFresh(handOver))
      found.push_back({&loop->getOpOperand(slot), old, fresh, &handOver,
                       loop->getResult(passing.getArgNumber()), passing,
                       &getYield(slot)});
  }
}

SmallVector<CarriedBuffer> getCarriedBuffers(Operation *op) {
  SmallVector<CarriedBuffer> found;
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    findCarried(loop, found);
  if (!isa<scf::ForOp, affine::AffineForOp>(op))
    return found;
  auto loop = cast<LoopLikeOpInterface>(op);
  for (auto [slot, old] : llvm::enumerate(loop.getRegionIterArgs())) {
    OpOperand &handOver = old.getOwner()->getTerminator()->getOpOperand(slot);
    if (memref::AllocOp fresh = getFresh(handOver))
      found.push_back({&loop.getInitsMutable()[slot], old, fresh, &handOver,
                       op->getResult(slot)});
  }
  return found;
}

CarriedUses::CarriedUses(const CarriedBuffer &carried, const CallFacts &calls)
    : old(carried.old, calls), fresh(carried.handOver->get(), calls),
      result(carried.result, calls) {
  if (carried.passing)
    passing.emplace(carried.passing, calls);
  staysInSlot = old.isContained() && fresh.escapesOnlyAt(carried.handOver) &&
                fresh.frees.empty() && !result.needsOwnAllocation &&
                (!passing || (passing->escapesOnlyAt(carried.passOn) &&
                              passing->frees.empty()));
}

bool keepsShape(const CarriedBuffer &carried) {
  return hasShapeOf(carried.old, carried.fresh) ||
         hasShapeOf(carried.init->get(), carried.fresh);
}

memref::AllocOp allocateLikeInit(OpBuilder &builder,
                                 const CarriedBuffer &carried) {
  memref::AllocOp fresh = carried.fresh;
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(fresh.getType().getRank()))
    if (fresh.getType().isDynamicDim(dim))
      sizes.push_back(builder.createOrFold<memref::DimOp>(
          fresh.getLoc(), carried.init->get(), dim));
  return memref::AllocOp::create(builder, fresh.getLoc(), fresh.getType(),
                                 sizes, fresh.getAlignmentAttr());
}

} // namespace tenure
