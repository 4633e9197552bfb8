#ifndef TENURE_SCHEDULE_LEGALITY_H
#define TENURE_SCHEDULE_LEGALITY_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Whether the tiles marked under `nodes` can be emitted: the control flow in a
/// tile is the same for all of it, and every op has a vector form that is
/// harmless in unused lanes. Says nothing about dependences.
bool canEmitTiles(const Model &model, ArrayRef<Node> nodes);

/// Whether the innermost loop `node` keeps its meaning if each statement runs
/// for several trips before the next, and totals are added up in order.
bool canRunInVectors(Model &model, const Node &node);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_LEGALITY_H
