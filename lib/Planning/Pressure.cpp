#include "Planning/Pressure.h"

#include "Analysis/Effects.h"
#include "Analysis/Roots.h"
#include "Dialect/Marks.h"
#include "Planning/Sizes.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// How many chunks of a threaded loop are assumed to run at once.
static constexpr uint64_t assumedThreads = 4;

Load Pressure::getLoad(Value buffer) const {
  uint64_t bytes = estimateBytes(buffer.getType());
  bool isKnown = cast<ShapedType>(buffer.getType()).hasStaticShape();
  return guesses.lookup_or(
      buffer, Load{.bytes = bytes, .knownBytes = isKnown ? bytes : 0});
}

Tenant Pressure::getTenant(Value buffer, const Timeline &timeline) const {
  Load load = getLoad(buffer);
  return {getLife(buffer, timeline), load.bytes, load.knownBytes};
}

Span Pressure::getLife(Value buffer, const Timeline &timeline) const {
  Operation *source = buffer.getDefiningOp();
  unsigned first = source ? *timeline.getTime(source) : 0;
  BufferUses uses(buffer, calls);
  SmallVector<Operation *> users = uses.getUsers();
  users.append(uses.frees);
  if (users.empty())
    return {first, first};
  std::optional<Span> used = timeline.getSpan(users);
  bool endsHere = used && (uses.isContained() || !uses.frees.empty());
  return {first, endsHere ? used->last : timeline.getLength() - 1};
}

static bool isHeapAllocation(Value value) {
  return isBuffer(value) && !value.getDefiningOp<memref::AllocaOp>() &&
         (isFreshAllocation(value) || value.getDefiningOp<memref::ReallocOp>());
}

Load Pressure::getPeak(Operation *op) const {
  if (isa<async::AwaitOp, async::AwaitAllOp, async::RuntimeAwaitOp,
          async::CallOp>(op))
    return {0, /*unbounded=*/true};
  if (const FunctionFacts *callee = calls.getCallee(op))
    return callee->heapPeak;
  if (isa<CallOpInterface>(op))
    return {0, !calls.isExternalCall(op) ||
                   llvm::any_of(op->getResults(), isBuffer)};
  Load peak;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      peak.raiseTo(getPeak(block));
  // Nothing says when a task runs, or how many run at once.
  if (isa<async::ExecuteOp>(op))
    return {0, !peak.isNone()};
  if (op->hasAttr(threadedAttrName)) {
    peak.bytes *= assumedThreads;
    peak.knownBytes *= assumedThreads;
  }
  return peak;
}

Load Pressure::getPeak(Block &block) const {
  if (llvm::any_of(block, [](Operation &op) {
        return llvm::any_of(op.getResults(), isBuffer);
      }))
    return getOwnProfile(Timeline(block)).getPeak();
  Load peak;
  for (Operation &op : block)
    peak.raiseTo(getPeak(&op));
  return peak;
}

Profile Pressure::getOwnProfile(const Timeline &timeline) const {
  SmallVector<Tenant> tenants;
  SmallVector<unsigned> unbounded;
  auto addBuffer = [&](Value buffer) {
    return tenants.emplace_back(getTenant(buffer, timeline));
  };
  Block &block = timeline.getBlock();
  if (isa<LoopLikeOpInterface>(block.getParentOp()))
    llvm::for_each(llvm::make_filter_range(block.getArguments(), isBuffer),
                   addBuffer);
  for (unsigned time : llvm::seq(timeline.getLength())) {
    Load inner = getPeak(timeline[time]);
    // The peak of an op includes the buffers that it hands back.
    Tenant rest = {{time, time}, inner.bytes, inner.knownBytes};
    for (Value result : timeline[time]->getResults()) {
      if (!isHeapAllocation(result) && !(isBuffer(result) && !inner.isNone()))
        continue;
      Tenant handedBack = addBuffer(result);
      rest.bytes -= std::min(rest.bytes, handedBack.bytes);
      rest.knownBytes -= std::min(rest.knownBytes, handedBack.knownBytes);
    }
    if (rest.bytes || rest.knownBytes)
      tenants.push_back(rest);
    if (inner.unbounded)
      unbounded.push_back(time);
  }
  return Profile(timeline.getLength(), tenants, unbounded);
}

Profile Pressure::getProfile(const Timeline &timeline) const {
  Profile profile = getOwnProfile(timeline);
  Block *block = &timeline.getBlock();
  if (auto loop = dyn_cast<scf::WhileOp>(block->getParentOp()))
    profile.append(getPeak(block == loop.getBeforeBody()
                               ? *loop.getAfterBody()
                               : *loop.getBeforeBody()));
  return profile;
}

} // namespace tenure
