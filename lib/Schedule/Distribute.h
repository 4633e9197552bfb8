// Distribution gives each part of a loop's body a copy of the loop, which that
// part can then reorder and tile as suits it.

#ifndef TENURE_SCHEDULE_DISTRIBUTE_H
#define TENURE_SCHEDULE_DISTRIBUTE_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// The positions in the body of the loop `node` at which new parts can start.
SmallVector<size_t> findCuts(Model &model, const Node &node);

/// Distributes the loop over its whole range. A local array that several parts
/// use gets an instance for each trip, and moves out of the loop.
Fragment distribute(Model &model, Node node, ArrayRef<size_t> cuts);

/// Replaces local `array` under `root` with a new one that has `count`
/// instances, of which `instance` is used.
ArrayId expandArray(Model &model, Node &root, ArrayId array,
                    const Expr &instance, const Expr &count);

/// The bytes that the parts hand each other in local arrays in one trip.
double getHandedBytes(const Model &model, const Loop &loop,
                      ArrayRef<size_t> cuts);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_DISTRIBUTE_H
