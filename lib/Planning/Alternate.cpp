// Lets a loop alternate between two buffers. Each trip writes the one that it
// was not handed, which it tells by its address. So the first trip may start
// from any buffer, owned or borrowed, and no ownership flag has to change.

#include "Planning/Carried.h"
#include "Planning/EntryCondition.h"
#include "Planning/Steps.h"
#include "Planning/Storage.h"
#include "Report/Report.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

static Value compareAddresses(OpBuilder &builder,
                              arith::CmpIPredicate predicate, Value first,
                              Value second) {
  auto getAddress = [&](Value buffer) -> Value {
    return memref::ExtractAlignedPointerAsIndexOp::create(
        builder, buffer.getLoc(), buffer);
  };
  Value left = getAddress(first), right = getAddress(second);
  return arith::CmpIOp::create(builder, first.getLoc(), predicate, left, right);
}

/// Makes `free` happen only if `buffer` is none of `kept`.
static void freeUnlessOneOf(Operation *free, Value buffer, ValueRange kept) {
  OpBuilder builder(free);
  Value isOther;
  for (Value candidate : kept) {
    Value differs =
        compareAddresses(builder, arith::CmpIPredicate::ne, buffer, candidate);
    isOther = isOther ? arith::AndIOp::create(builder, free->getLoc(), isOther,
                                              differs)
                      : differs;
  }
  free->moveBefore(
      scf::IfOp::create(builder, free->getLoc(), isOther).thenYield());
}

/// The initial buffer, if the loop owns it and it can serve as one of the two.
static memref::AllocOp getOwnedInit(const CarriedBuffer &carried,
                                    const CarriedUses &uses) {
  auto alloc = carried.init->get().getDefiningOp<memref::AllocOp>();
  return alloc && isPlannable(alloc) && keepsShape(carried) &&
                 uses.old.isFreedOnceIn(&carried.getBody())
             ? alloc
             : nullptr;
}

static Refusal findObstacle(CarriedBuffer &carried, const CarriedUses &uses,
                            const Timeline &timeline, EntryCondition &entry) {
  if (!uses.staysInSlot)
    return "the loop also uses it in ways that cannot be followed";
  if (uses.old.isFreedOnceIn(&carried.getBody()) &&
      !getOwnedInit(carried, uses))
    return "the initial buffer would be a third";
  if (!keepsShape(carried) &&
      (!entry.isKnown() ||
       timeline.getReadyTime(carried.fresh.getDynamicSizes())))
    return Refusal("its shape may change from trip to trip",
                   "take its sizes from the buffer of the trip before");
  return {};
}

static void alternate(CarriedBuffer &carried, CarriedUses &uses,
                      Timeline &timeline, EntryCondition &entry) {
  Operation *loop = carried.getBody().getParentOp();
  memref::AllocOp fresh = carried.fresh;
  OpBuilder builder(loop);
  auto allocate = [&] {
    if (keepsShape(carried))
      return allocateLikeInit(builder, carried);
    timeline.computeBefore(fresh.getDynamicSizes(), loop);
    SmallVector<Value> sizes =
        llvm::map_to_vector(fresh.getDynamicSizes(), [&](Value size) {
          return entry.guard(builder, size);
        });
    return memref::AllocOp::create(builder, fresh.getLoc(), fresh.getType(),
                                   sizes, fresh.getAlignmentAttr());
  };
  Value odd = allocate();
  memref::AllocOp even = getOwnedInit(carried, uses);
  if (even) {
    inheritAlignment(fresh, even);
    uses.old.eraseFrees();
  } else {
    even = allocate();
    for (Operation *free : uses.old.frees)
      freeUnlessOneOf(free, carried.old, {odd, even});
  }

  builder.setInsertionPoint(fresh);
  Value wasOdd =
      compareAddresses(builder, arith::CmpIPredicate::eq, carried.old, odd);
  fresh.replaceAllUsesWith(
      arith::SelectOp::create(builder, fresh.getLoc(), wasOdd, even, odd)
          .getResult());

  // The one that holds the result is freed as the last trip's buffer was.
  builder.setInsertionPointAfter(loop);
  for (Value buffer : {odd, Value(even)}) {
    auto free = memref::DeallocOp::create(builder, fresh.getLoc(), buffer);
    freeUnlessOneOf(free, buffer, carried.result);
  }
}

void alternateCarried(Operation *loop, const Pressure &pressure) {
  const CallFacts &calls = pressure.getCalls();
  SmallVector<CarriedBuffer> candidates = getCarriedBuffers(loop);
  if (candidates.empty() || calls.mayFailTask(loop))
    return;
  SmallVector<memref::AllocOp> replaced;
  for (Region &region : loop->getRegions()) {
    Timeline timeline(region.front());
    Profile profile = pressure.getProfile(timeline);
    EntryCondition entry(region.front());
    // Decide for all before any changes, since the timeline is a snapshot.
    std::vector<std::pair<CarriedBuffer, CarriedUses>> chosen;
    for (CarriedBuffer &carried : candidates) {
      CarriedUses uses(carried, calls);
      if (&carried.getBody() != &region.front() || uses.old.frees.empty())
        continue;
      Refusal why = findObstacle(carried, uses, timeline, entry);
      // The spare is idle from the old buffer's end to the next one's start.
      unsigned idleFrom = pressure.getLife(carried.old, timeline).last + 1;
      unsigned idleUntil = *timeline.getTime(carried.fresh);
      if (!why && (idleFrom <= idleUntil ||
                   !profile.tryToKeep(idleFrom, idleUntil,
                                      pressure.getLoad(carried.fresh))))
        why = "a second buffer all through a trip would raise the peak";
      if (!why)
        chosen.emplace_back(carried, std::move(uses));
      else
        reportRefused(Stage::Planning, carried.fresh.getLoc(), "alternate", why,
                      "still allocated on every trip: ");
    }
    for (auto &[carried, uses] : chosen) {
      reportDone(Stage::Planning, carried.fresh.getLoc(), "alternate",
                 "the loop alternates between two buffers");
      alternate(carried, uses, timeline, entry);
      replaced.push_back(carried.fresh);
    }
  }
  for (memref::AllocOp fresh : replaced)
    fresh.erase();
}

} // namespace tenure
