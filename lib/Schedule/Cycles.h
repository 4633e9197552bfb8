// The cost model of scheduling.

#ifndef TENURE_SCHEDULE_CYCLES_H
#define TENURE_SCHEDULE_CYCLES_H

#include "Schedule/Tile.h"
#include "tenure/Schedule/Passes.h"

namespace tenure::nest {

/// A guess at the cycles that `nodes` take on one core, tiled as they say. It
/// knows of issue slots, latencies, registers, and whether an array is walked
/// in order and fits a cache. Only comparisons between guesses mean much.
double estimateCycles(const Model &model, const SchedulePassOptions &target,
                      ArrayRef<Node> nodes);

/// Cycles to bring one byte of an array of `bytes` to the core, in order.
double getCyclesPerByte(const SchedulePassOptions &target, double bytes);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_CYCLES_H
