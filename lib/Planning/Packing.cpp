#include "Planning/Packing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>
#include <optional>
#include <random>
#include <set>

using namespace llvm;

namespace tenure {

/// Conflicts for each buffer, on average, above which no graph is built.
static constexpr size_t maxMeanConflicts = 128;
/// The search tries this many orders, or visits this many edges.
static constexpr size_t maxOrders = 2000, maxSearchWork = size_t(1) << 22;

using Order = SmallVector<unsigned>;

template <typename Key>
static Order sortBy(size_t count, Key key) {
  Order order = to_vector(seq<unsigned>(count));
  sort(order, [&](unsigned a, unsigned b) {
    return std::pair(key(a), a) < std::pair(key(b), b);
  });
  return order;
}

/// Calls `enter` and `leave` for each buffer, in the order of time.
static void sweep(ArrayRef<Tenant> buffers, function_ref<void(unsigned)> enter,
                  function_ref<void(unsigned)> leave) {
  Order byEnd =
      sortBy(buffers.size(), [&](unsigned i) { return buffers[i].life.last; });
  const unsigned *next = byEnd.begin();
  for (unsigned buffer : sortBy(
           buffers.size(), [&](unsigned i) { return buffers[i].life.first; })) {
    while (buffers[*next].life.last < buffers[buffer].life.first)
      leave(*next++);
    enter(buffer);
  }
}

uint64_t getLowerBound(ArrayRef<Tenant> buffers) {
  uint64_t live = 0, most = 0;
  sweep(
      buffers,
      [&](unsigned i) { most = std::max(most, live += buffers[i].bytes); },
      [&](unsigned i) { live -= buffers[i].bytes; });
  return most;
}

static std::optional<ConflictGraph>
getSparseConflicts(ArrayRef<Tenant> buffers) {
  ConflictGraph conflicts(buffers.size());
  std::set<unsigned> live;
  size_t edges = 0, limit = buffers.size() * maxMeanConflicts / 2 + (1 << 16);
  sweep(
      buffers,
      [&](unsigned buffer) {
        edges += live.size();
        if (edges > limit)
          return;
        for (unsigned other : live) {
          conflicts[buffer].push_back(other);
          conflicts[other].push_back(buffer);
        }
        live.insert(buffer);
      },
      [&](unsigned buffer) { live.erase(buffer); });
  return edges > limit ? std::nullopt : std::optional(std::move(conflicts));
}

/// Places each buffer, in `order`, in the lowest gap that is large enough.
static ArenaLayout placeInOrder(ArrayRef<uint64_t> sizes,
                                const ConflictGraph &conflicts,
                                const Order &order) {
  constexpr uint64_t unplaced = UINT64_MAX;
  ArenaLayout layout{std::vector(sizes.size(), unplaced)};
  SmallVector<std::pair<uint64_t, uint64_t>> taken;
  for (unsigned buffer : order) {
    taken.clear();
    for (unsigned other : conflicts[buffer])
      if (uint64_t offset = layout.offsets[other]; offset != unplaced)
        taken.emplace_back(offset, offset + sizes[other]);
    sort(taken);
    uint64_t offset = 0;
    for (auto [begin, end] : taken) {
      if (offset + sizes[buffer] <= begin)
        break;
      offset = std::max(offset, end);
    }
    layout.offsets[buffer] = offset;
    layout.bytes = std::max(layout.bytes, offset + sizes[buffer]);
  }
  return layout;
}

static bool isTight(const ArenaLayout &layout, uint64_t lowerBound) {
  return layout.bytes <= lowerBound + lowerBound / 100;
}

// Starts with the largest first. Then the buffers that stick out above the
// bound are placed earlier next time, by a random share of their rank, which
// keeps the search from going round in circles.
ArenaLayout packArena(ArrayRef<uint64_t> sizes, const ConflictGraph &conflicts,
                      uint64_t lowerBound) {
  size_t workPerOrder = sizes.size() + 1;
  for (const auto &neighbours : conflicts)
    workPerOrder += neighbours.size();
  size_t orders = std::min(maxOrders, maxSearchWork / workPerOrder);

  Order order = sortBy(sizes.size(), [&](unsigned i) { return ~sizes[i]; });
  ArenaLayout best = placeInOrder(sizes, conflicts, order), latest = best;
  std::minstd_rand
      random; // NOLINT(bugprone-random-generator-seed): repeatable.
  std::vector<size_t> ranks(sizes.size());
  for (; orders && !isTight(best, lowerBound); --orders) {
    uint64_t goal = lowerBound + (best.bytes - lowerBound) / 2;
    for (auto [rank, buffer] : enumerate(order)) {
      bool sticksOut = latest.offsets[buffer] + sizes[buffer] > goal;
      ranks[buffer] = sticksOut ? 2 * (random() % (rank + 1)) : 2 * rank + 1;
    }
    order = sortBy(sizes.size(), [&](unsigned i) { return ranks[i]; });
    latest = placeInOrder(sizes, conflicts, order);
    if (latest.bytes < best.bytes)
      best = latest;
  }
  return best;
}

namespace {
/// A best-fit heap whose last gap never ends.
class Heap {
public:
  uint64_t take(uint64_t bytes) {
    auto gap = bySize.lower_bound({bytes, 0});
    if (gap == bySize.end())
      return std::exchange(top, top + bytes);
    auto [size, offset] = *gap;
    removeGap(offset);
    if (size > bytes)
      addGap(offset + bytes, size - bytes);
    return offset;
  }

  void give(uint64_t offset, uint64_t bytes) {
    uint64_t end = offset + bytes;
    if (gaps.contains(end))
      end += removeGap(end);
    if (auto next = gaps.lower_bound(offset); next != gaps.begin())
      if (auto [begin, size] = *std::prev(next); begin + size == offset)
        removeGap(offset = begin);
    if (end == top)
      top = offset;
    else
      addGap(offset, end - offset);
  }

private:
  void addGap(uint64_t offset, uint64_t bytes) {
    gaps.emplace(offset, bytes);
    bySize.emplace(bytes, offset);
  }

  uint64_t removeGap(uint64_t offset) {
    uint64_t bytes = gaps.extract(offset).mapped();
    bySize.erase({bytes, offset});
    return bytes;
  }

  std::map<uint64_t, uint64_t> gaps;
  std::set<std::pair<uint64_t, uint64_t>> bySize;
  uint64_t top = 0;
};
} // namespace

static ArenaLayout placeInTime(ArrayRef<Tenant> buffers) {
  ArenaLayout layout{std::vector<uint64_t>(buffers.size())};
  Heap heap;
  sweep(
      buffers,
      [&](unsigned i) {
        assert(buffers[i].bytes && "an empty buffer has no place in a heap");
        layout.offsets[i] = heap.take(buffers[i].bytes);
        layout.bytes =
            std::max(layout.bytes, layout.offsets[i] + buffers[i].bytes);
      },
      [&](unsigned i) { heap.give(layout.offsets[i], buffers[i].bytes); });
  return layout;
}

ArenaLayout packArena(ArrayRef<Tenant> buffers) {
  uint64_t lowerBound = getLowerBound(buffers);
  ArenaLayout inTime = placeInTime(buffers);
  if (isTight(inTime, lowerBound))
    return inTime;
  std::optional<ConflictGraph> conflicts = getSparseConflicts(buffers);
  if (!conflicts)
    return inTime;
  ArenaLayout searched =
      packArena(to_vector(map_range(buffers, std::mem_fn(&Tenant::bytes))),
                *conflicts, lowerBound);
  return searched.bytes < inTime.bytes ? searched : inTime;
}

std::vector<Stacked> getStacking(ArrayRef<Tenant> buffers,
                                 const ArenaLayout &layout) {
  // The topmost buffer so far, from each key's time until the next key's.
  std::map<unsigned, std::optional<unsigned>> skyline = {{0, std::nullopt}};
  auto splitAt = [&](unsigned time) {
    return skyline.emplace(time, std::prev(skyline.upper_bound(time))->second)
        .first;
  };
  std::vector<Stacked> stacking;
  for (unsigned buffer :
       sortBy(buffers.size(), [&](unsigned i) { return layout.offsets[i]; })) {
    auto begin = splitAt(buffers[buffer].life.first);
    auto end = splitAt(buffers[buffer].life.last + 1);
    stacking.push_back({buffer, {}});
    for (const auto &[time, top] : make_range(begin, end))
      if (top)
        stacking.back().beneath.push_back(*top);
    begin->second = buffer;
    skyline.erase(std::next(begin), end);
  }
  return stacking;
}

} // namespace tenure
