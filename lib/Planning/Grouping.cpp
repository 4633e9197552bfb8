#include "Planning/Grouping.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace tenure {

/// A buffer that leaves an arena can force the next one out, and so on. An
/// arena that is still in the way after this many rounds is given up.
static constexpr unsigned maxRounds = 6;

/// Packs the `members` that live between two `cuts` and whose sizes are known
/// in time. Those that live across a cut are left out.
static void packBetweenCuts(ArrayRef<Request> requests,
                            ArrayRef<unsigned> members, ArrayRef<unsigned> cuts,
                            std::vector<ArenaPlan> &arenas) {
  std::vector<ArenaPlan> groups;
  const unsigned *groupCut = nullptr;
  for (unsigned member : members) {
    auto [tenant, ready] = requests[member];
    const unsigned *nextCut = lower_bound(cuts, tenant.life.first);
    if (nextCut != cuts.end() && *nextCut <= tenant.life.last)
      continue;
    if (groups.empty() || nextCut != groupCut ||
        ready > groups.back().life.first)
      groups.push_back({{}, {}, tenant.life, {}});
    groupCut = nextCut;
    groups.back().members.push_back(member);
    groups.back().tenants.push_back(tenant);
    groups.back().life.include(tenant.life);
  }
  for (ArenaPlan &group : groups) {
    if (group.members.size() < 2)
      continue;
    group.layout = packArena(group.tenants);
    uint64_t bound = getLowerBound(group.tenants);
    if (group.layout.bytes <= bound + bound / 4)
      arenas.push_back(std::move(group));
  }
}

/// The bytes of `arena` that no member uses, at each time of its life.
static std::vector<uint64_t> getIdleBytes(const ArenaPlan &arena) {
  std::vector<uint64_t> bytes = sumTenants(arena.life, arena.tenants);
  for (uint64_t &used : bytes)
    used = arena.layout.bytes - used;
  return bytes;
}

/// The times at which other memory comes or goes while the idle part of `arena`
/// raises the peak. `idle` is the sum over all arenas.
static SmallVector<unsigned> findCuts(const ArenaPlan &arena,
                                      const Profile &profile,
                                      ArrayRef<uint64_t> idle) {
  std::vector<bool> isOwn(arena.life.last - arena.life.first + 1);
  for (const Tenant &tenant : arena.tenants)
    isOwn[tenant.life.first - arena.life.first] =
        isOwn[tenant.life.last - arena.life.first] = true;

  // Gaps in the layout are not cured by cutting.
  uint64_t gaps = arena.layout.bytes - getLowerBound(arena.tenants);
  uint64_t tolerance = profile.getTolerance() + gaps;
  SmallVector<unsigned> cuts;
  for (auto [step, ownIdle] : enumerate(getIdleBytes(arena))) {
    unsigned time = arena.life.first + step;
    Load load = profile[time];
    bool raisesPeak =
        profile.changesAt(time) && !isOwn[step] && ownIdle > gaps &&
        load.bytes + idle[time] > profile.getPeak().bytes + tolerance;
    if (raisesPeak || (load.unbounded && ownIdle > tolerance))
      cuts.push_back(time);
  }
  return cuts;
}

std::vector<ArenaPlan> planArenas(ArrayRef<Request> requests,
                                  const Profile &profile,
                                  ArrayRef<unsigned> barriers) {
  std::vector<ArenaPlan> arenas;
  packBetweenCuts(requests, to_vector(seq<unsigned>(requests.size())), barriers,
                  arenas);
  for (unsigned round = 1; round <= maxRounds; ++round) {
    std::vector<uint64_t> idle(profile.getLength());
    for (const ArenaPlan &arena : arenas)
      for (auto [step, bytes] : enumerate(getIdleBytes(arena)))
        idle[arena.life.first + step] += bytes;

    bool settled = true;
    for (ArenaPlan &arena : std::exchange(arenas, {})) {
      SmallVector<unsigned> cuts = findCuts(arena, profile, idle);
      settled &= cuts.empty();
      if (cuts.empty())
        arenas.push_back(std::move(arena));
      else if (round < maxRounds)
        packBetweenCuts(requests, arena.members, cuts, arenas);
    }
    if (settled)
      break;
  }
  return arenas;
}

} // namespace tenure
