#ifndef TENURE_SCHEDULE_COALESCE_H
#define TENURE_SCHEDULE_COALESCE_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Joins each short innermost loop under `node` with the loop around it, where
/// the two walk memory as one, so that vectors are full.
void coalesceShortLoops(Model &model, Node &node);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_COALESCE_H
