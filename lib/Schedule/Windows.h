// Shapes the windows of stencils so that their loads form runs; see Runs.h.

#ifndef TENURE_SCHEDULE_WINDOWS_H
#define TENURE_SCHEDULE_WINDOWS_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Unrolls the short loops with which a loop under `node` reads a window along
/// its unit stride, so that their loads form runs.
void unrollWindows(Model &model, Node &node);

/// Makes each long row of a window start on a cache line.
void alignWindows(Model &model);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_WINDOWS_H
