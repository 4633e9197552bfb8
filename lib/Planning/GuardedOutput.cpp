// Chooses at run time between a temporary and the output that it is copied to:
//
//   %apart = (the output's addresses against those of its rivals)
//   %buffer = select %apart, %output, (an allocation, empty if %apart)
//   ...
//   if !%apart: copy %buffer to %output
//
// No code is duplicated. The choice hides that the buffer is distinct from all
// others, so this waits until loops are scheduled.

#include "Analysis/Roots.h"
#include "Planning/InPlace.h"
#include "Planning/Interference.h"
#include "Planning/Sizes.h"
#include "Planning/Steps.h"
#include "Planning/Storage.h"
#include "Planning/Temporaries.h"
#include "Report/Report.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <map>

using namespace mlir;

namespace tenure {

/// A smaller copy costs no more than the test.
static constexpr uint64_t minBytes = 8 << 10;
static constexpr size_t maxRivals = 32;

namespace {
struct GuardedOutput {
  Temporary *temporary;
  Operation *copy;
  /// The output, and then the buffers that it must not overlap.
  llvm::SmallSetVector<Value, 4> buffers;
};
} // namespace

static std::optional<GuardedOutput> plan(Temporary &temporary,
                                         const Timeline &timeline,
                                         Interference &interference) {
  memref::AllocOp alloc = temporary.alloc;
  Operation *copy = timeline[temporary.life.last];
  if (!temporary.isLocal || temporary.uses.needsAlignment ||
      temporary.life.first == temporary.life.last || !isCopy(copy) ||
      copy->getOperand(0) != alloc || estimateBytes(alloc.getType()) < minBytes)
    return std::nullopt;
  auto isReady = [&](Value buffer) {
    Block *home = buffer.getParentBlock();
    return home == alloc->getBlock()
               ? timeline.getReadyTime(buffer) <= timeline.getTime(alloc)
               : !timeline.getTime(home->getParentOp());
  };
  Value output = copy->getOperand(1);
  if (output.getType() != alloc.getType() || !isReady(output) ||
      isFreshAllocation(getRoot(output)))
    return std::nullopt;

  GuardedOutput guarded = {&temporary, copy, {}};
  guarded.buffers.insert(output);
  auto addRival = [&](Value rival) {
    // A view lies within its source, unless it is reinterpreted.
    while (rival && !isReady(rival))
      rival = rival.getDefiningOp<memref::ReinterpretCastOp>()
                  ? Value()
                  : getViewSource(rival);
    if (!rival || getRoot(rival) == getRoot(output) ||
        !hasAddressRange(rival.getType()))
      return false;
    guarded.buffers.insert(rival);
    return guarded.buffers.size() <= maxRivals;
  };
  if (interference.mayTouch(timeline[temporary.life.first], copy, output,
                            addRival) ||
      guarded.buffers.size() == 1)
    return std::nullopt;
  return guarded;
}

static void apply(const GuardedOutput &guarded, Pressure &pressure) {
  memref::AllocOp alloc = guarded.temporary->alloc;
  reportDone(Stage::Planning, alloc.getLoc(), "guarded-output",
             "the buffer is computed straight in its destination, unless a "
             "test shows that this overlaps an input");
  ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
  Value output = guarded.buffers.front();
  AddressRange range = createAddressRange(builder, output);
  Value always = arith::ConstantIntOp::create(builder, 1, 1), apart = always;
  for (Value rival : llvm::drop_begin(guarded.buffers))
    apart = builder.createOrFold<arith::AndIOp>(
        createAreApart(builder, range, createAddressRange(builder, rival)),
        apart);
  Value overlaps = arith::XOrIOp::create(builder, apart, always);

  ByteArithmetic bytes(builder, alloc.getLoc());
  Value zero = bytes.constant(0), size = bytes.sizeOf(alloc);
  Value storage =
      allocateBytes(builder, alloc.getLoc(),
                    arith::SelectOp::create(builder, overlaps, size, zero));
  pressure.setLoad(storage, pressure.getLoad(alloc));
  Value choice = arith::SelectOp::create(builder, overlaps, alloc, output);
  guarded.temporary->uses.eraseFrees();
  alloc.getResult().replaceAllUsesExcept(choice, choice.getDefiningOp());
  alloc->moveBefore(choice.getDefiningOp());
  replaceByView(alloc, storage, zero);

  builder.setInsertionPointAfter(guarded.copy);
  guarded.copy->moveBefore(scf::IfOp::create(builder, overlaps).thenYield());
  memref::DeallocOp::create(builder, storage);
}

void forwardUnderRangeTests(Block &block, Pressure &pressure) {
  if (block.getOps<memref::AllocOp>().empty())
    return;
  Timeline timeline(block);
  Interference interference(block);
  std::vector<Temporary> temporaries =
      getTemporaries(timeline, pressure.getCalls());
  // Two that live at once cannot both take one output: the copy that comes
  // first makes its output a rival of the other.
  std::map<unsigned, GuardedOutput> plans;
  for (Temporary &temporary : temporaries)
    if (std::optional<GuardedOutput> guarded =
            plan(temporary, timeline, interference))
      plans.emplace(*timeline.getTime(temporary.alloc), std::move(*guarded));
  for (auto &[time, guarded] : plans)
    timeline.computeBefore(guarded.buffers.getArrayRef(), timeline[time]);
  for (auto &[time, guarded] : plans)
    apply(guarded, pressure);
}

} // namespace tenure
