// Exact answers about pairs of accesses. The only user of isl.

#ifndef TENURE_POLYHEDRAL_INTEGERSETS_H
#define TENURE_POLYHEDRAL_INTEGERSETS_H

#include "Polyhedral/Tree.h"

namespace tenure::nest {

/// The range of `toVar - fromVar` over all pairs of runs of the two sites that
/// touch one element. Unbounded if the work limit is reached first.
Interval solveDistance(const Space &space, const Site &from, VarId fromVar,
                       const Site &to, VarId toVar);

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_INTEGERSETS_H
