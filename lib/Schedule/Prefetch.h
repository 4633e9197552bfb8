#ifndef TENURE_SCHEDULE_PREFETCH_H
#define TENURE_SCHEDULE_PREFETCH_H

#include "Schedule/Tile.h"
#include "tenure/Schedule/Passes.h"

namespace tenure::nest {

/// Where a loop under `root` makes several passes over a block of rows, has the
/// busiest pass fetch the memory that the others would wait for.
void sharePrefetches(Model &model, const SchedulePassOptions &target,
                     Node &root);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_PREFETCH_H
