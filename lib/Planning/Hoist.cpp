// Moves an allocation and its free to either side of the loop that they are in.
// A branch in a loop is left first, if its condition is the same on every trip.

#include "Analysis/FlowGraph.h"
#include "Planning/EntryCondition.h"
#include "Planning/Sizes.h"
#include "Planning/Steps.h"
#include "Planning/Storage.h"
#include "Report/Report.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// So few bytes are allocated whether or not they will be needed.
static constexpr uint64_t negligibleBytes = 16 << 10;
/// Up to this many are allocated to cover the largest of a varying size.
static constexpr uint64_t maxBoundedBytes = 256 << 10;

/// Splits `alloc` into a buffer of `bytes` bytes, which `free` then frees, and
/// a view of that.
static memref::AllocOp allocateAsBytes(OpBuilder &builder,
                                       memref::AllocOp alloc, Operation *free,
                                       Value bytes) {
  memref::AllocOp storage = allocateBytes(builder, alloc.getLoc(), bytes);
  free->setOperand(0, storage);
  replaceByView(alloc, storage,
                arith::ConstantIndexOp::create(builder, storage.getLoc(), 0));
  return storage;
}

/// The free of `alloc`, if the two can be moved together.
static Operation *getOwnFree(memref::AllocOp alloc, const CallFacts &calls) {
  BufferUses uses(alloc, calls);
  return uses.isFreedOnceIn(alloc->getBlock()) && !uses.needsOwnAllocation
             ? uses.frees.front()
             : nullptr;
}

void boundSizes(Block &block, const CallFacts &calls) {
  if (!isSequentialLoop(block.getParentOp()))
    return;
  for (memref::AllocOp alloc : getAllocations(block)) {
    std::optional<uint64_t> bound = getByteBound(alloc);
    if (alloc.getType().hasStaticShape() || !bound || *bound > maxBoundedBytes)
      continue;
    OpBuilder builder(alloc);
    if (Operation *free = getOwnFree(alloc, calls))
      allocateAsBytes(
          builder, alloc, free,
          arith::ConstantIndexOp::create(builder, alloc.getLoc(), *bound));
  }
}

static bool isInvariantBranch(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch || !isSequentialLoop(op->getParentOp()))
    return false;
  auto isOutside = [&](Value value) {
    return value.getParentBlock() != op->getBlock();
  };
  Operation *test = branch.getCondition().getDefiningOp();
  return isOutside(branch.getCondition()) ||
         (test && isPure(test) && llvm::all_of(test->getOperands(), isOutside));
}

namespace {
class Hoister {
public:
  Hoister(Block &block, Pressure &pressure)
      : pressure(pressure), parent(block.getParentOp()), timeline(block),
        profile(pressure.getProfile(timeline)), entry(block) {}

  void run() {
    SmallVector<std::pair<memref::AllocOp, Operation *>> chosen;
    for (memref::AllocOp alloc : getAllocations(timeline.getBlock())) {
      Operation *free = getOwnFree(alloc, pressure.getCalls());
      if (!free)
        continue;
      if (Refusal why = findObstacle(alloc); !why)
        chosen.emplace_back(alloc, free);
      else
        reportRefused(Stage::Planning, alloc.getLoc(), "hoist", why,
                      "still allocated on every trip: ");
    }
    for (auto [alloc, free] : chosen)
      timeline.computeBefore(alloc.getDynamicSizes(), parent);
    for (auto [alloc, free] : chosen)
      hoist(alloc, free);
  }

private:
  bool needsGuard(memref::AllocOp alloc) const {
    return !entry.isAlways() &&
           getStaticBytes(alloc.getType()).value_or(UINT64_MAX) >
               negligibleBytes;
  }

  Refusal findObstacle(memref::AllocOp alloc) {
    if (timeline.getReadyTime(alloc.getDynamicSizes()))
      return Refusal("its size changes from trip to trip",
                     "allocate it before the loop, at its largest size");
    if (needsGuard(alloc) && !entry.isKnown())
      return Refusal("it is not known beforehand whether the loop runs",
                     "use a counted loop, or a test without side effects");
    Span life = pressure.getLife(alloc, timeline);
    if (!profile.tryToKeep(life.last + 1, life.first, pressure.getLoad(alloc)))
      return "keeping it all through a trip would raise the peak";
    return {};
  }

  void hoist(memref::AllocOp alloc, Operation *free) {
    reportDone(Stage::Planning, alloc.getLoc(), "hoist",
               isSequentialLoop(parent)
                   ? "allocated once, before the loop"
                   : "allocated before the branch, if that is taken");
    if (needsGuard(alloc)) {
      OpBuilder builder(parent);
      Value bytes = ByteArithmetic(builder, alloc.getLoc()).sizeOf(alloc);
      Load guess = pressure.getLoad(alloc);
      pressure.forget(alloc);
      alloc =
          allocateAsBytes(builder, alloc, free, entry.guard(builder, bytes));
      pressure.setLoad(alloc, guess);
    }
    alloc->moveBefore(parent);
    free->setOperand(0, alloc);
    free->moveAfter(parent);
  }

  Pressure &pressure;
  Operation *parent;
  Timeline timeline;
  Profile profile;
  EntryCondition entry;
};
} // namespace

void hoistAllocations(Operation *op, Pressure &pressure) {
  if (!isSequentialLoop(op) && !isInvariantBranch(op))
    return;
  // Each block is weighed against the others as they are now.
  SmallVector<Hoister, 0> hoisters;
  hoisters.reserve(op->getNumRegions());
  for (Region &region : op->getRegions())
    if (!region.getOps<memref::AllocOp>().empty())
      hoisters.emplace_back(region.front(), pressure);
  if (hoisters.empty() || pressure.getCalls().mayFailTask(op))
    return;
  for (Hoister &hoister : hoisters)
    hoister.run();
}

} // namespace tenure
