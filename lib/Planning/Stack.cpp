// Moves small buffers to the start of their frame, so loops never grow the
// stack.

#include "Analysis/FlowGraph.h"
#include "Dialect/Marks.h"
#include "Planning/Sizes.h"
#include "Planning/Steps.h"
#include "Report/Report.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <map>

using namespace mlir;

namespace tenure {

/// In a task the stack may be a coroutine frame, which every pending task holds
/// on the heap. So all limits there are this many times lower.
static constexpr uint64_t taskDivisor = 64;

/// The entry of the function, task or threaded chunk that runs `op`; null if
/// there is other parallelism or an unknown op on the way.
static Block *getFrame(Operation *op) {
  Operation *parent = op->getParentOp();
  while (isSelection(parent) || isSequentialLoop(parent))
    parent = parent->getParentOp();
  // MLIR allows no alloca directly in an async.func.
  bool isFrame =
      isa<func::FuncOp, async::ExecuteOp>(parent) ||
      (isa<scf::ParallelOp>(parent) && parent->hasAttr(threadedAttrName));
  return isFrame ? &parent->getRegion(0).front() : nullptr;
}

void moveToStack(FunctionOpInterface function, CallFacts &calls,
                 StackLimits limits) {
  FunctionFacts &facts = calls[function];
  for (Operation *callee : facts.callees)
    facts.stackBytes = std::max(facts.stackBytes, calls[callee].stackBytes);

  // Smallest first, so that the budget saves the most allocations.
  std::multimap<uint64_t, memref::AllocOp> buffers;
  for (Block *block : getBlocks(function)) {
    for (memref::AllocOp alloc : getAllocations(*block)) {
      std::optional<uint64_t> bytes = getStaticBytes(alloc.getType());
      if (!bytes || *bytes > limits.perBuffer || !getFrame(alloc))
        continue;
      // A free proves that unseen uses are over, unless a failure skips it.
      BufferUses uses(alloc, calls);
      if (uses.isContained() ||
          (uses.isFreedOnceIn(block) && !uses.needsOwnAllocation &&
           !calls.isInTask(alloc)))
        buffers.emplace(*bytes, alloc);
    }
  }

  llvm::DenseMap<Block *, uint64_t> taskBytes;
  for (auto [bytes, alloc] : buffers) {
    Block *frame = getFrame(alloc);
    uint64_t alignment = std::max(alloc.getAlignment().value_or(1),
                                  bytes < arenaAlignment ? 1 : arenaAlignment);
    uint64_t padded = llvm::alignTo(bytes, std::max<uint64_t>(alignment, 8));
    bool isTask =
        calls.isInTask(alloc) && !isa<scf::ParallelOp>(frame->getParentOp());
    if (facts.mayRecurse || facts.stackBytes + padded > limits.total ||
        (isTask && taskBytes[frame] + padded > limits.total / taskDivisor)) {
      reportRefused(
          Stage::Planning, alloc.getLoc(), "stack",
          facts.mayRecurse
              ? "stays on the heap: its function may be recursive"
              : Refusal("stays on the heap: the stack budget is spent",
                        "raise stack-budget of --tenure-plan-memory"));
      continue;
    }
    facts.stackBytes += padded;
    taskBytes[frame] += padded;
    reportDone(Stage::Planning, alloc.getLoc(), "stack",
               "the buffer lives on the stack", {{"bytes", int64_t(bytes)}});
    auto builder = OpBuilder::atBlockBegin(frame);
    auto slot =
        memref::AllocaOp::create(builder, alloc.getLoc(), alloc.getType());
    if (alignment > 1)
      slot.setAlignment(alignment);
    BufferUses(alloc, calls).eraseFrees();
    alloc.replaceAllUsesWith(slot.getResult());
    alloc.erase();
  }
}

} // namespace tenure
