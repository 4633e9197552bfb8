#include "Planning/Grouping.h"

#include <gtest/gtest.h>

using namespace tenure;

namespace {

constexpr uint64_t big = 1 << 20;
using Groups = std::vector<std::vector<unsigned>>;

/// Two pairs of buffers, with nothing live at times 4 and 5.
struct Grouping : testing::Test {
  std::vector<Request> requests = {{{{0, 2}, big}, 0},
                                   {{{1, 3}, big}, 0},
                                   {{{6, 8}, big}, 0},
                                   {{{7, 9}, big}, 0}};
  std::vector<Tenant> others;
  std::vector<unsigned> unbounded, barriers;

  Groups plan() const {
    std::vector<Tenant> tenants = others;
    for (const Request &request : requests)
      tenants.push_back(request.tenant);
    Groups groups;
    for (const ArenaPlan &arena :
         planArenas(requests, Profile(10, tenants, unbounded), barriers))
      groups.emplace_back(arena.members.begin(), arena.members.end());
    return groups;
  }
};

const Groups together = {{0, 1, 2, 3}}, apart = {{0, 1}, {2, 3}};

TEST_F(Grouping, BridgesAnIdleGap) { EXPECT_EQ(plan(), together); }

TEST_F(Grouping, IgnoresSmallOtherMemory) {
  others = {{{4, 5}, big / 100}};
  EXPECT_EQ(plan(), together);
}

TEST_F(Grouping, MakesRoomForLargeOtherMemory) {
  others = {{{4, 5}, big}};
  EXPECT_EQ(plan(), apart);
}

TEST_F(Grouping, MakesRoomForUnknownMemory) {
  unbounded = {4};
  EXPECT_EQ(plan(), apart);
}

TEST_F(Grouping, WaitsForALateSize) {
  requests[2].ready = 5;
  EXPECT_EQ(plan(), apart);
}

TEST_F(Grouping, LeavesOutWhatLivesAcrossABarrier) {
  barriers = {3};
  EXPECT_EQ(plan(), (Groups{{2, 3}}));
}

TEST(Profile, KeepsMemoryOnlyBelowThePeak) {
  Profile profile(4, {{{0, 0}, 2 * big}, {{2, 2}, big}}, {});
  EXPECT_FALSE(profile.tryToKeep(3, 2, {big}));
  EXPECT_TRUE(profile.tryToKeep(1, 0, {big}));
  EXPECT_FALSE(profile.tryToKeep(2, 3, {big}));
}

} // namespace
