// Turns a carried buffer into one that is made before the loop. That is the
// initial buffer if the loop is its last user, and otherwise a copy of it.

#include "Planning/Carried.h"
#include "Planning/EntryCondition.h"
#include "Planning/InPlace.h"
#include "Planning/Interference.h"
#include "Planning/Steps.h"
#include "Planning/Storage.h"
#include "Report/Report.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {
namespace {

struct UpdatePlan {
  CarriedBuffer carried;
  CarriedUses uses;
  /// The initial buffer itself is updated.
  bool ownsInit = false;
  /// If not, the one buffer is as large as any trip needs.
  bool hasOneShape = false;
  /// A loop that runs no trip must hand back the initial buffer itself.
  bool mayReturnInit = false;
};

/// The buffers that one block of a loop renews.
class BodyUpdater {
public:
  BodyUpdater(Block &body, const Pressure &pressure)
      : calls(pressure.getCalls()), pressure(pressure),
        loop(body.getParentOp()), timeline(body),
        profile(pressure.getProfile(timeline)), entry(body) {}

  /// Fills in `plan`, or returns why it cannot be done.
  Refusal complete(UpdatePlan &plan, Interference &interference,
                   bool allowsGap);
  void apply(UpdatePlan &plan);

private:
  bool diesInLoop(OpOperand *init) const;
  Refusal checkBorrowed(UpdatePlan &plan, Interference &interference);
  memref::AllocOp allocateCopyOfInit(UpdatePlan &plan);

  const CallFacts &calls;
  const Pressure &pressure;
  Operation *loop;
  Timeline timeline;
  Profile profile;
  EntryCondition entry;
};

} // namespace

static bool isCopyFrom(const BufferAccess &access) {
  return isa<memref::CopyOp>(access.getOp()) && !access.writes &&
         isa<MemRefType>(access.getOp()->getOperand(1).getType());
}

/// Whether `buffer` could be larger than it is without anybody noticing.
static bool ignoresShape(const BufferUses &uses, bool mayBeCopied = false) {
  return uses.queries.empty() &&
         llvm::all_of(uses.accesses, [&](const BufferAccess &access) {
           return isElementAccess(access.getOp()) ||
                  (mayBeCopied && isCopyFrom(access));
         });
}

/// The part of `buffer` that starts at its origin and has the shape of `model`.
static Value takeCorner(OpBuilder &builder, Value buffer, Value model) {
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(builder, buffer.getLoc(), model);
  SmallVector<OpFoldResult> zeros(sizes.size(), builder.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(sizes.size(), builder.getIndexAttr(1));
  return memref::SubViewOp::create(builder, buffer.getLoc(), buffer, zeros,
                                   sizes, ones);
}

bool BodyUpdater::diesInLoop(OpOperand *init) const {
  auto alloc = init->get().getDefiningOp<memref::AllocOp>();
  if (!alloc || !isPlannable(alloc) || alloc->getBlock() != loop->getBlock() ||
      !alloc->getDiscardableAttrs().empty())
    return false;
  BufferUses uses(alloc, calls);
  return uses.escapesOnlyAt(init) && uses.frees.empty() &&
         llvm::all_of(uses.accesses, [&](const BufferAccess &access) {
           Operation *user =
               loop->getBlock()->findAncestorOpInBlock(*access.getOp());
           return user && user->isBeforeInBlock(loop);
         });
}

Refusal BodyUpdater::checkBorrowed(UpdatePlan &plan,
                                   Interference &interference) {
  const CarriedUses &uses = plan.uses;
  Value init = plan.carried.init->get();
  if (!uses.old.frees.empty() || !uses.result.frees.empty())
    return "it is freed, and the first trip's may not be the loop's own";
  if (uses.old.isWritten() || (uses.passing && uses.passing->isWritten()) ||
      interference.mayChange(loop, loop, init))
    return "the loop may change the buffer that it starts from";

  Operation *last = loop;
  for (Operation *user : uses.result.getDataUsers()) {
    user = loop->getBlock()->findAncestorOpInBlock(*user);
    last = user && last ? (last->isBeforeInBlock(user) ? user : last) : nullptr;
  }
  plan.mayReturnInit =
      !entry.isAlways() &&
      (!uses.result.isContained() || uses.result.isWritten() || !last ||
       (last != loop &&
        interference.mayChange(loop->getNextNode(), last, init)));
  if (!entry.isKnown() && (plan.mayReturnInit || !plan.hasOneShape))
    return "it is not known beforehand whether the loop runs";
  return {};
}

Refusal BodyUpdater::complete(UpdatePlan &plan, Interference &interference,
                              bool allowsGap) {
  CarriedBuffer &carried = plan.carried;
  const CarriedUses &uses = plan.uses;
  if (!uses.staysInSlot)
    return "the loop also uses it in ways that cannot be followed";

  unsigned born = timeline.getSpan(uses.fresh.getDataUsers())->first;
  std::optional<Span> read = timeline.getSpan(uses.old.getDataUsers());
  Operation *op = timeline[born];
  bool meet = read && read->last >= born;
  if (!meet && !allowsGap)
    return "no one op renews it";
  if (meet && (read->last > born ||
               !isElementwise(op, carried.old, getAccessesIn(op, uses.old),
                              carried.fresh, getAccessesIn(op, uses.fresh))))
    return "a trip still reads old elements after it has written new ones";

  plan.hasOneShape = keepsShape(carried) || (meet && tiesShapes(op));
  if (!plan.hasOneShape &&
      (timeline.getReadyTime(carried.fresh.getDynamicSizes()) ||
       !ignoresShape(uses.old) || !ignoresShape(uses.fresh) ||
       (uses.passing && !ignoresShape(*uses.passing)) ||
       !ignoresShape(uses.result, true) || !uses.result.isContained()))
    return Refusal("its shape may change from trip to trip",
                   "take its sizes from the buffer of the trip before");

  plan.ownsInit =
      plan.hasOneShape && diesInLoop(carried.init) &&
      (uses.old.frees.empty() || uses.old.isFreedOnceIn(&carried.getBody()));
  if (!plan.ownsInit)
    if (Refusal why = checkBorrowed(plan, interference); why)
      return why;

  unsigned gapBegin = pressure.getLife(carried.old, timeline).last + 1;
  unsigned gapEnd = *timeline.getTime(carried.fresh);
  if (gapBegin < gapEnd &&
      !profile.tryToKeep(gapBegin, gapEnd, pressure.getLoad(carried.fresh)))
    return "keeping it all through a trip would raise the peak";
  return {};
}

memref::AllocOp BodyUpdater::allocateCopyOfInit(UpdatePlan &plan) {
  Value init = plan.carried.init->get();
  Location location = plan.carried.fresh.getLoc();
  OpBuilder builder(loop);
  memref::AllocOp buffer = allocateLikeInit(builder, plan.carried);
  if (plan.hasOneShape) {
    memref::CopyOp::create(builder, location, init, buffer);
    return buffer;
  }
  ValueRange laterSizes = plan.carried.fresh.getDynamicSizes();
  timeline.computeBefore(laterSizes, loop);
  for (auto [size, later] :
       llvm::zip_equal(buffer.getDynamicSizesMutable(), laterSizes))
    size.set(arith::MaxUIOp::create(builder, location, size.get(),
                                    entry.guard(builder, later)));
  buffer->moveBefore(loop);
  memref::CopyOp::create(builder, location, init,
                         takeCorner(builder, buffer, init));
  return buffer;
}

void BodyUpdater::apply(UpdatePlan &plan) {
  CarriedBuffer &carried = plan.carried;
  Value init = carried.init->get();
  // The condition may read the carried buffers, so it precedes their change.
  Value runs = plan.mayReturnInit ? entry.get() : nullptr;
  memref::AllocOp buffer = plan.ownsInit ? init.getDefiningOp<memref::AllocOp>()
                                         : allocateCopyOfInit(plan);
  OpBuilder builder(loop);
  Value result = buffer;
  if (runs)
    result =
        arith::SelectOp::create(builder, loop->getLoc(), runs, buffer, init);
  for (const BufferAccess &access : plan.uses.result.accesses) {
    if (plan.hasOneShape || !isCopyFrom(access))
      continue;
    builder.setInsertionPoint(access.getOp());
    access.operand->set(
        takeCorner(builder, result, access.getOp()->getOperand(1)));
  }
  plan.uses.old.eraseFrees();
  carried.result.replaceAllUsesWith(result);
  carried.old.replaceAllUsesWith(buffer);
  if (carried.passing)
    carried.passing.replaceAllUsesWith(buffer);
  carried.init->set(buffer);
  inheritAlignment(carried.fresh, buffer);
  carried.fresh.replaceAllUsesWith(buffer.getResult());
}

/// Removes the operands, arguments and results that carried `done`.
static void eraseSlots(Operation *loop, ArrayRef<CarriedBuffer> done) {
  llvm::MapVector<Operation *, BitVector> operands;
  llvm::MapVector<Block *, BitVector> arguments;
  BitVector results(loop->getNumResults());
  for (CarriedBuffer carried : done) {
    for (OpOperand *use : {carried.init, carried.handOver, carried.passOn})
      if (use)
        operands.try_emplace(use->getOwner(), use->getOwner()->getNumOperands())
            .first->second.set(use->getOperandNumber());
    for (BlockArgument argument : {carried.old, carried.passing})
      if (Block *block = argument ? argument.getOwner() : nullptr)
        arguments.try_emplace(block, block->getNumArguments())
            .first->second.set(argument.getArgNumber());
    results.set(carried.result.getResultNumber());
    carried.fresh.erase();
  }
  for (auto &[op, erased] : operands)
    op->eraseOperands(erased);
  for (auto &[block, erased] : arguments)
    block->eraseArguments(erased);
  if (auto affineLoop = dyn_cast<affine::AffineForOp>(loop))
    affineLoop.getProperties().operandSegmentSizes.back() -= done.size();
  IRRewriter(loop).eraseOpResults(loop, results);
}

bool updateCarriedInPlace(Operation *loop, const Pressure &pressure,
                          bool isLastTry) {
  SmallVector<CarriedBuffer> candidates = getCarriedBuffers(loop), done;
  if (candidates.empty())
    return false;
  Interference interference(candidates.front().getBody());
  for (Region &region : loop->getRegions()) {
    BodyUpdater updater(region.front(), pressure);
    for (CarriedBuffer &carried : candidates) {
      if (&carried.getBody() != &region.front())
        continue;
      UpdatePlan plan = {carried, CarriedUses(carried, pressure.getCalls())};
      if (Refusal why = updater.complete(plan, interference, isLastTry); why) {
        if (isLastTry)
          reportRefused(Stage::Planning, carried.fresh.getLoc(), "carried", why,
                        "not updated in place: ");
        continue;
      }
      reportDone(
          Stage::Planning, carried.fresh.getLoc(), "carried",
          plan.ownsInit
              ? "the loop updates its initial buffer in place"
              : "the loop updates a copy of its initial buffer in place");
      updater.apply(plan);
      done.push_back(carried);
    }
  }
  if (!done.empty())
    eraseSlots(loop, done);
  return !done.empty();
}

} // namespace tenure
