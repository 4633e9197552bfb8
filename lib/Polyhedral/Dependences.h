// Distances between the trips of loops that touch the same element. Loops that
// are not on the path of a site are taken to be in the same trip for both.

#ifndef TENURE_POLYHEDRAL_DEPENDENCES_H
#define TENURE_POLYHEDRAL_DEPENDENCES_H

#include "Polyhedral/Tree.h"

namespace tenure::nest {

/// A subscript as `factor * var + shared + rest`, where `shared` depends on no
/// loop on the path of its site and `rest` is what the other loops there add.
struct SubscriptParts {
  int64_t factor = 0;
  Expr shared;
  Interval rest = Interval::point(0);
  /// Divides every value of `rest`.
  int64_t restDivisor = 0;
  /// Loops of the site that it depends on; a quotient or extreme counts as 2.
  int loopCount = 0;
};

SubscriptParts splitSubscript(const Space &space, const Site &site, VarId var,
                              size_t position);

/// A range that holds `toVar - fromVar` for every pair of runs of the two sites
/// that touch one element. Shifted subscripts are decided directly, and isl is
/// asked about the rest. If `tighten`, it is also asked when the subscripts
/// leave the distance free, since the loop bounds may still limit it.
Interval getDistance(Model &model, const Site &from, VarId fromVar,
                     const Site &to, VarId toVar, bool tighten = false);

/// Whether the order of the two can matter: one writes, and the arrays overlap.
bool mayConflict(Model &model, const Site &first, const Site &second);

/// Whether all runs of `sites` that conflict are in one trip of the loop over
/// `var`, whatever the other loops on their paths do.
bool isFree(Model &model, ArrayRef<Site> sites, VarId var);

/// Whether the trips of the loop `node` can run in any order.
bool isParallel(Model &model, const Node &node);

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_DEPENDENCES_H
