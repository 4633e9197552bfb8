// Replaces the allocations of a block by views of an arena. A buffer lives from
// its allocation to its free; that includes the tasks that use it, since a
// plain free comes only after they are known to be complete.

#include "Planning/Grouping.h"
#include "Planning/Sizes.h"
#include "Planning/Steps.h"
#include "Planning/Storage.h"
#include "Report/Report.h"

#include <map>

using namespace mlir;

namespace tenure {

/// A dead buffer waits no longer than this to be recycled.
static constexpr unsigned maxIdleOps = 1024;

namespace {
struct Member {
  memref::AllocOp alloc;
  /// Null if the program does not free it.
  Operation *free;
};
} // namespace

static void report(const ArenaPlan &plan, Location location, bool isStatic) {
  SmallVector<Metric> metrics = {{"buffers", int64_t(plan.members.size())}};
  if (isStatic)
    metrics.append({{"bytes", int64_t(plan.layout.bytes)},
                    {"lower-bound", int64_t(getLowerBound(plan.tenants))}});
  reportDone(Stage::Planning, location, "arena",
             isStatic ? "buffers share one arena"
                      : "buffers share one arena, sized at run time",
             metrics);
}

/// Emits the arena and its free, and returns it with the members' offsets.
static std::pair<Value, SmallVector<Value>>
emitArena(const ArenaPlan &plan, ArrayRef<memref::AllocOp> allocs,
          Timeline &timeline) {
  Operation *start = timeline[plan.life.first];
  OpBuilder builder(start);
  ByteArithmetic bytes(builder, start->getLoc());
  SmallVector<Value> offsets(allocs.size()), ends(allocs.size());
  Value total;
  bool isStatic = llvm::all_of(allocs, [](memref::AllocOp alloc) {
    return alloc.getType().hasStaticShape();
  });
  if (isStatic) {
    for (auto [offset, known] : llvm::zip_equal(offsets, plan.layout.offsets))
      offset = bytes.constant(known);
    total = bytes.constant(plan.layout.bytes);
  } else {
    SmallVector<Value> sizes;
    for (memref::AllocOp alloc : allocs)
      llvm::append_range(sizes, alloc.getDynamicSizes());
    timeline.computeBefore(sizes, start);

    auto getHighest = [&](ArrayRef<unsigned> members) {
      llvm::SmallSetVector<Value, 4> distinct;
      for (unsigned member : members)
        distinct.insert(ends[member]);
      Value highest = bytes.constant(0);
      for (Value end : distinct)
        highest = bytes.max(highest, end);
      return highest;
    };
    llvm::BitVector isTop(allocs.size(), true);
    for (const auto &[member, beneath] :
         getStacking(plan.tenants, plan.layout)) {
      offsets[member] = getHighest(beneath);
      ends[member] = bytes.add(offsets[member], bytes.sizeOf(allocs[member]));
      for (unsigned lower : beneath)
        isTop.reset(lower);
    }
    total = getHighest(llvm::to_vector(isTop.set_bits()));
  }
  report(plan, start->getLoc(), isStatic);
  Value arena = allocateBytes(builder, start->getLoc(), total);
  builder.setInsertionPointAfter(timeline[plan.life.last]);
  memref::DeallocOp::create(builder, start->getLoc(), arena);
  return {arena, offsets};
}

/// Whether the life of `alloc` is known to end in its block.
static bool endsInBlock(memref::AllocOp alloc, const BufferUses &uses,
                        const Timeline &timeline, const CallFacts &calls) {
  if (uses.needsOwnAllocation ||
      (alloc.getType().hasStaticShape() && !getStaticBytes(alloc.getType())))
    return false;
  if (!uses.frees.empty())
    return uses.isFreedOnceIn(alloc->getBlock());
  std::optional<Span> used = timeline.getSpan(uses.getUsers());
  return uses.isContained() && used && used->last + 1 < timeline.getLength() &&
         !calls.isInTask(alloc);
}

/// The times at which a task may leave the block, skipping the frees after
/// them.
static SmallVector<unsigned> getBarriers(const Timeline &timeline,
                                         const CallFacts &calls) {
  return llvm::filter_to_vector(
      llvm::seq(timeline.getLength()),
      [&](unsigned time) { return calls.mayFailTask(timeline[time]); });
}

void packArenas(Block &block, Pressure &pressure) {
  SmallVector<memref::AllocOp> allocs = getAllocations(block);
  if (allocs.size() < 2)
    return;
  const CallFacts &calls = pressure.getCalls();
  Timeline timeline(block);
  SmallVector<Member> members;
  SmallVector<Request> requests;
  for (memref::AllocOp alloc : allocs) {
    BufferUses uses(alloc, calls);
    if (!endsInBlock(alloc, uses, timeline, calls))
      continue;
    members.push_back(
        {alloc, uses.frees.empty() ? nullptr : uses.frees.front()});
    requests.push_back(
        {pressure.getTenant(alloc, timeline),
         timeline.getReadyTime(alloc.getDynamicSizes()).value_or(0)});
  }

  std::vector<ArenaPlan> plans = planArenas(
      requests, pressure.getProfile(timeline), getBarriers(timeline, calls));
  llvm::sort(plans, [](const ArenaPlan &a, const ArenaPlan &b) {
    return a.life.first < b.life.first;
  });
  SmallVector<std::pair<Value, Value>> places(members.size());
  for (const ArenaPlan &plan : plans) {
    auto [arena, offsets] = emitArena(
        plan,
        llvm::map_to_vector(plan.members,
                            [&](unsigned i) { return members[i].alloc; }),
        timeline);
    pressure.setLoad(
        arena, {.bytes = plan.layout.bytes,
                .knownBytes = *llvm::max_element(
                    sumTenants(plan.life, plan.tenants, &Tenant::knownBytes))});
    for (auto [member, offset] : llvm::zip_equal(plan.members, offsets))
      places[member] = {arena, offset};
  }
  for (auto [member, place] : llvm::zip_equal(members, places)) {
    if (!place.first) {
      if (members.size() > 1)
        reportRefused(
            Stage::Planning, member.alloc.getLoc(), "arena",
            "keeps its own allocation: an arena would raise the peak, "
            "outlast a failure or need a size that is not known yet");
      continue;
    }
    if (member.free)
      member.free->erase();
    pressure.forget(member.alloc);
    replaceByView(member.alloc, place.first, place.second);
  }
}

void recycleAllocations(Block &block, Pressure &pressure) {
  SmallVector<memref::AllocOp> allocs = getAllocations(block);
  if (allocs.size() < 2)
    return;
  const CallFacts &calls = pressure.getCalls();
  Timeline timeline(block);
  Profile profile = pressure.getProfile(timeline);
  SmallVector<unsigned> barriers = getBarriers(timeline, calls);
  // For each type, the buffers by the time of their end.
  llvm::DenseMap<Type, std::multimap<unsigned, Member>> ending;
  for (memref::AllocOp alloc : allocs) {
    BufferUses uses(alloc, calls);
    Span life = pressure.getLife(alloc, timeline);
    bool ends = endsInBlock(alloc, uses, timeline, calls);
    std::multimap<unsigned, Member> &candidates = ending[alloc.getType()];
    if (auto next = candidates.lower_bound(life.first);
        next != candidates.begin()) {
      auto [end, dead] = *std::prev(next);
      const unsigned *barrier = llvm::lower_bound(barriers, end);
      if (hasShapeOf(dead.alloc, alloc) && life.first - end <= maxIdleOps &&
          (barrier == barriers.end() || *barrier > life.first) &&
          profile.tryToKeep(end + 1, life.first, pressure.getLoad(alloc))) {
        reportDone(Stage::Planning, alloc.getLoc(), "recycle",
                   "takes over the allocation of a dead buffer");
        candidates.erase(std::prev(next));
        if (dead.free)
          dead.free->erase();
        pressure.forget(alloc);
        takeOver(std::exchange(alloc, dead.alloc), dead.alloc);
      }
    }
    if (ends)
      candidates.emplace(
          life.last,
          Member{alloc, uses.frees.empty() ? nullptr : uses.frees.front()});
  }
}

} // namespace tenure
