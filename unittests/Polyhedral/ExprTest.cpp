#include "Polyhedral/Expr.h"

#include <gtest/gtest.h>

#include <random>

using namespace tenure::nest;

TEST(Expr, QuotientAndRemainderAddUp) {
  Space space;
  Expr i = Expr::of(space.createLoopVar(0, 100));
  EXPECT_TRUE(space.floorDiv(i, 7) * 7 + space.mod(i, 7) == i);
}

TEST(Expr, RangesSimplifyTiles) {
  Space space;
  Expr tile = Expr::of(space.createLoopVar(0, 10));
  Expr inner = Expr::of(space.createLoopVar(0, 4));
  EXPECT_TRUE(space.floorDiv(tile * 4 + inner, 4) == tile);
  EXPECT_TRUE(space.min(4, Expr(40) - tile * 4) == 4);
  EXPECT_FALSE(space.min(4, Expr(39) - tile * 4).isConstant());
}

TEST(Interval, InfinitySurvivesArithmetic) {
  Interval positive = {0, Interval::infinity};
  EXPECT_EQ((positive + Interval::point(-5)).high, Interval::infinity);
  EXPECT_EQ((positive * -3).low, -Interval::infinity);
  EXPECT_TRUE((positive * 0).isZero());
}

TEST(Expr, RandomExpressionsKeepTheirValueAndRange) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  auto pick = [&](int low, int high) {
    return low + int(random() % (high - low + 1));
  };
  for (int round = 0; round < 2000; ++round) {
    Space space;
    VarId var = space.createLoopVar(-6, 20);
    int64_t point = pick(-6, 19), value = point;
    Expr expr = Expr::of(var);
    for (int step = 0; step < 4; ++step) {
      int factor = pick(-3, 3), offset = pick(-9, 9), divisor = pick(1, 5);
      expr = space.floorDiv(expr * factor + offset, divisor);
      value = llvm::divideFloorSigned(value * factor + offset, divisor);
      bool least = pick(0, 1);
      Expr other = Expr::of(var) - offset;
      expr = least ? space.min(expr, other) : space.max(expr, other);
      value = least ? std::min(value, point - offset)
                    : std::max(value, point - offset);
    }
    ASSERT_TRUE(space.substitute(expr, var, point) == value) << round;
    ASSERT_FALSE((space.getRange(expr) & Interval::point(value)).isEmpty())
        << round;
  }
}
