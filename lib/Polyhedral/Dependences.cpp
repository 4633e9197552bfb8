#include "Polyhedral/Dependences.h"

#include "Polyhedral/IntegerSets.h"
#include "llvm/Support/MathExtras.h"

namespace tenure::nest {

SubscriptParts splitSubscript(const Space &space, const Site &site, VarId var,
                              size_t position) {
  const Access &access = *site.access;
  const Expr &subscript = access.subscripts[position];
  SubscriptParts parts = {.shared = subscript};
  for (Expr::Term term : subscript.getTerms()) {
    Expr part = Expr::of(term.var);
    if (!space.anyLeaf(part, [&](VarId leaf) { return site.owns(leaf); }))
      continue;
    parts.shared = parts.shared - part * term.factor;
    parts.loopCount += space[term.var].operands.empty() ? 1 : 2;
    if (term.var == var) {
      parts.factor = term.factor;
      continue;
    }
    parts.rest = parts.rest + space[term.var].range * term.factor;
    parts.restDivisor = std::gcd(parts.restDivisor, term.factor);
  }
  if (access.width > 1 || !access.addends.empty())
    parts.restDivisor = 1;
  if (position + 1 == access.subscripts.size())
    parts.rest = parts.rest + Interval{0, access.width - 1};
  if (!access.addends.empty() && access.addends[position] >= 0)
    parts.rest = {};
  return parts;
}

/// Whether the site runs over a box, with no guard.
static bool isRectangular(const Space &space, const Site &site) {
  return llvm::all_of(site.path, [&](const Node *node) {
    auto isLoop = [&](VarId var) { return space[var].kind == Var::Kind::Loop; };
    const Loop *loop = node->asLoop();
    return node->guards.empty() &&
           (!loop || (!space.anyLeaf(loop->lower, isLoop) &&
                      !space.anyLeaf(loop->upper, isLoop)));
  });
}

/// The integers whose product with `factor` is in `range`.
static Interval divide(Interval range, int64_t factor) {
  if (factor < 0)
    return divide(range * -1, -factor);
  if (range.low > -Interval::infinity)
    range.low = llvm::divideCeilSigned(range.low, factor);
  if (range.high < Interval::infinity)
    range.high = llvm::divideFloorSigned(range.high, factor);
  return range;
}

Interval getDistance(Model &model, const Site &from, VarId fromVar,
                     const Site &to, VarId toVar, bool tighten) {
  const Space &space = model.space;
  if (from.access->array != to.access->array || from.access->isWhole ||
      to.access->isWhole)
    return {};
  // The quotients and remainders of a reshape cancel in the flat index.
  if (from.access->subscripts.size() > 1 &&
      (hasQuotient(space, *from.access) || hasQuotient(space, *to.access))) {
    std::optional<Expr> first = getRowMajorIndex(model, *from.access),
                        second = getRowMajorIndex(model, *to.access);
    if (first && second) {
      Access flatFrom = {from.access->array, {*first}},
             flatTo = {to.access->array, {*second}};
      if (!hasQuotient(space, flatFrom) && !hasQuotient(space, flatTo) &&
          getDistance(model, {&flatFrom, from.isWrite, from.path}, fromVar,
                      {&flatTo, to.isWrite, to.path}, toVar)
              .isZero())
        return Interval::point(0);
    }
  }
  Interval distance;
  bool isPlain = true;
  for (size_t position = 0; position < from.access->subscripts.size();
       ++position) {
    SubscriptParts first = splitSubscript(space, from, fromVar, position),
                   second = splitSubscript(space, to, toVar, position);
    Expr offset = first.shared - second.shared;
    Interval gap = space.getRange(offset) + first.rest + second.rest * -1;
    int64_t divisor = std::gcd(first.restDivisor, second.restDivisor);
    if (first.factor == second.factor && first.factor != 0) {
      distance = distance & divide(gap, first.factor);
      // The position within a tile cannot make up for a step from tile to tile.
      Interval reach = space[toVar].range + space[fromVar].range * -1;
      if (offset == 0 && reach.isBounded() &&
          std::max(-reach.low, reach.high) <
              divisor / std::gcd(divisor, first.factor))
        distance = distance & Interval::point(0);
    } else if (first.factor == second.factor &&
               (gap & Interval::point(0)).isEmpty()) {
      return Interval::none();
    }
    isPlain &=
        offset.isConstant() && first.loopCount <= 1 &&
        second.loopCount == first.loopCount &&
        (first.factor == second.factor || !first.factor || !second.factor);
  }
  if (distance.isEmpty())
    return Interval::none();
  if (distance.isBounded() && (!tighten || distance.isZero()))
    return distance;
  if (!tighten && isPlain && isRectangular(space, from) &&
      isRectangular(space, to))
    return distance;
  if (model.exactQueriesLeft == 0)
    return distance;
  --model.exactQueriesLeft;
  return distance & solveDistance(space, from, fromVar, to, toVar);
}

bool mayConflict(Model &model, const Site &first, const Site &second) {
  return (first.isWrite || second.isWrite) &&
         (first.access->array == second.access->array ||
          model.mayOverlap(first.access->array, second.access->array));
}

bool isFree(Model &model, ArrayRef<Site> sites, VarId var) {
  for (const Site &write : sites) {
    if (!write.isWrite)
      continue;
    for (const Site &other : sites)
      if (mayConflict(model, write, other) &&
          !getDistance(model, write, var, other, var).isZero())
        return false;
  }
  return true;
}

bool isParallel(Model &model, const Node &node) {
  const Loop &loop = *node.asLoop();
  return loop.isDeclaredParallel || isFree(model, getSites(node), loop.var);
}

} // namespace tenure::nest
