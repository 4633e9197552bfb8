#include "Planning/Packing.h"

#include <gtest/gtest.h>
#include <random>

using namespace tenure;

namespace {

/// One buffer starts at each time, and lives for up to `longest` more.
std::vector<Tenant> makeBuffers(unsigned seed, unsigned count,
                                unsigned longest) {
  std::mt19937 random(seed);
  std::vector<Tenant> buffers;
  for (unsigned time = 0; time < count; ++time) {
    unsigned last = time + 1 + random() % longest;
    buffers.push_back({{time, last}, 64 * (1 + random() % 1000)});
  }
  return buffers;
}

/// The buffers are sorted by their start.
bool isValid(llvm::ArrayRef<Tenant> buffers, const ArenaLayout &layout) {
  auto getEnd = [&](size_t i) { return layout.offsets[i] + buffers[i].bytes; };
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (layout.offsets[i] % 64 || getEnd(i) > layout.bytes)
      return false;
    for (size_t j = i + 1;
         j < buffers.size() && buffers[j].life.first <= buffers[i].life.last;
         ++j)
      if (layout.offsets[i] < getEnd(j) && layout.offsets[j] < getEnd(i))
        return false;
  }
  return true;
}

TEST(Packing, NoBuffers) { EXPECT_EQ(packArena({}).bytes, 0u); }

TEST(Packing, BuffersThatMeetAtOneTimeConflict) {
  EXPECT_EQ(packArena({{{0, 1}, 64}, {{1, 2}, 128}}).bytes, 192u);
  EXPECT_EQ(packArena({{{0, 1}, 64}, {{2, 3}, 128}}).bytes, 128u);
}

TEST(Packing, BeatsAllocatingInOrder) {
  // A heap would put the last buffer above the second, and need 448 bytes.
  std::vector<Tenant> buffers = {{{0, 1}, 128}, {{1, 2}, 64}, {{2, 3}, 256}};
  EXPECT_EQ(getLowerBound(buffers), 320u);
  EXPECT_EQ(packArena(buffers).bytes, 320u);
}

TEST(Packing, TakesAGraphThatNoTimelineHas) {
  ConflictGraph square = {{1, 3}, {0, 2}, {1, 3}, {0, 2}};
  ArenaLayout layout = packArena({64, 64, 64, 64}, square, 128);
  EXPECT_EQ(layout.offsets, (std::vector<uint64_t>{0, 64, 0, 64}));
}

TEST(Packing, ComesWithinFivePercentOnRandomLives) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::vector<Tenant> buffers = makeBuffers(seed, 200, 1 + seed % 12);
    ArenaLayout layout = packArena(buffers);
    EXPECT_TRUE(isValid(buffers, layout)) << seed;
    EXPECT_LE(layout.bytes, getLowerBound(buffers) * 1.05) << seed;
  }
}

TEST(Packing, HandlesTenThousandBuffers) {
  for (unsigned longest : {8, 10000}) {
    std::vector<Tenant> buffers = makeBuffers(1, 10000, longest);
    ArenaLayout layout = packArena(buffers);
    EXPECT_TRUE(isValid(buffers, layout));
    EXPECT_LE(layout.bytes, getLowerBound(buffers) * 1.1);
  }
}

/// The layout that generated code computes from `stacking` and real sizes.
ArenaLayout stack(const std::vector<Stacked> &stacking,
                  llvm::ArrayRef<Tenant> buffers) {
  ArenaLayout layout{std::vector<uint64_t>(buffers.size())};
  for (const auto &[buffer, beneath] : stacking) {
    uint64_t &offset = layout.offsets[buffer];
    for (unsigned lower : beneath)
      offset = std::max(offset, layout.offsets[lower] + buffers[lower].bytes);
    layout.bytes = std::max(layout.bytes, offset + buffers[buffer].bytes);
  }
  return layout;
}

TEST(Stacking, IsSafeForAnySizesAndTightForTheEstimates) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::vector<Tenant> buffers = makeBuffers(seed, 60, 9);
    ArenaLayout estimated = packArena(buffers);
    std::vector<Stacked> stacking = getStacking(buffers, estimated);
    EXPECT_LE(stack(stacking, buffers).bytes, estimated.bytes);
    for (auto [buffer, other] :
         llvm::zip(buffers, makeBuffers(seed + 99, 60, 9)))
      buffer.bytes = other.bytes;
    EXPECT_TRUE(isValid(buffers, stack(stacking, buffers))) << seed;
  }
}

} // namespace
