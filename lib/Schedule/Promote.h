#ifndef TENURE_SCHEDULE_PROMOTE_H
#define TENURE_SCHEDULE_PROMOTE_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Keeps in a register each element that a loop updates in every trip, as far
/// out as its subscripts stay the same.
void promoteAccumulators(Model &model, Fragment &fragment);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_PROMOTE_H
