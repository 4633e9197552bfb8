#include "tenure/Planning/Passes.h"

#include "Analysis/Effects.h"
#include "Planning/Steps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_PLANMEMORYPASS
#define GEN_PASS_DEF_REUSEBUFFERSPASS
#include "tenure/Planning/Passes.h.inc"

/// Each rewritten loop makes MLIR renumber the block around it, so their number
/// in one block is bounded. The rest may still alternate.
static constexpr unsigned maxUpdatedLoops = 128;

/// The ops with regions in `function`, each after those nested in it.
static SmallVector<Operation *> getRegionOps(FunctionOpInterface function) {
  llvm::DenseSet<Operation *> parents;
  for (Block *block : getBlocks(function))
    parents.insert(block->getParentOp());
  SmallVector<Operation *> ops;
  function->walk([&](Operation *op) {
    if (parents.contains(op))
      ops.push_back(op);
  });
  return ops;
}

/// The scheduler finds the temporaries of a fused nest where fusion left them.
static bool isInFusedNest(Block *block) {
  Operation *op = block->getParentOp();
  return isa<affine::AffineForOp>(op) ||
         op->getParentOfType<affine::AffineForOp>();
}

static void reuseBuffers(FunctionOpInterface function, const Pressure &pressure,
                         bool isScheduled) {
  const CallFacts &calls = pressure.getCalls();
  auto forEachBlock = [&](void (*step)(Block &, const CallFacts &)) {
    for (Block *block : getBlocks(function))
      if (isScheduled || !isInFusedNest(block))
        step(*block, calls);
  };
  eraseDeadBuffers(function, calls);
  forEachBlock(shortenLives);
  // A carried buffer has the first claim on its successor. A chain of in-place
  // steps from the one to the other shows only once it has been merged.
  for (bool isLastTry : {false, true}) {
    llvm::DenseMap<Block *, unsigned> updated;
    for (Operation *op : getRegionOps(function))
      if (unsigned &count = updated[op->getBlock()]; count < maxUpdatedLoops)
        count += updateCarriedInPlace(op, pressure, isLastTry);
    forEachBlock(overwriteDyingOperands);
  }
  forEachBlock(forwardTemporaries);
  forEachBlock(shortenLives);
}

/// Plans each function that allocates, callees first.
static void planFunctions(
    ModuleOp module,
    function_ref<void(FunctionOpInterface, CallFacts &, Pressure &)> plan) {
  CallFacts calls(module);
  for (FunctionOpInterface function : calls.getFunctions()) {
    Pressure pressure(calls);
    plan(function, calls, pressure);
    BitVector borrows;
    for (Value argument : function.getArguments()) {
      borrows.push_back(isBuffer(argument));
      if (BufferUses uses(argument, calls);
          !uses.isContained() || !uses.frees.empty())
        borrows.reset(borrows.size() - 1);
    }
    calls[function].borrows = borrows;
    calls[function].heapPeak = pressure.getPeak(function);
  }
}

namespace {

struct ReuseBuffersPass : impl::ReuseBuffersPassBase<ReuseBuffersPass> {
  void runOnOperation() override {
    planFunctions(getOperation(), [](FunctionOpInterface function, CallFacts &,
                                     Pressure &pressure) {
      reuseBuffers(function, pressure, /*isScheduled=*/false);
    });
  }
};

struct PlanMemoryPass : impl::PlanMemoryPassBase<PlanMemoryPass> {
  using Base::Base;

  void runOnOperation() override {
    planFunctions(getOperation(), [&](FunctionOpInterface function,
                                      CallFacts &calls, Pressure &pressure) {
      reuseBuffers(function, pressure, /*isScheduled=*/true);
      for (Block *block : getBlocks(function)) {
        forwardUnderRangeTests(*block, pressure);
        boundSizes(*block, calls);
      }
      moveToStack(function, calls, {stackBuffer, stackBudget});
      // What leaves a loop is packed with the block around the loop.
      for (Operation *op : getRegionOps(function)) {
        alternateCarried(op, pressure);
        for (Region &region : op->getRegions())
          for (Block &block : region) {
            packArenas(block, pressure);
            recycleAllocations(block, pressure);
          }
        hoistAllocations(op, pressure);
      }
    });
  }
};

} // namespace
} // namespace tenure
