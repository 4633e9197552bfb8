#ifndef TENURE_SCHEDULE_SKEW_H
#define TENURE_SCHEDULE_SKEW_H

#include "Schedule/Cycles.h"

namespace tenure::nest {

/// Finds loops under `node` that sweep over more rows than the cache holds,
/// step after step, and makes one sweep do several steps, each a few rows
/// behind the one before.
void skewTimeSteps(Model &model, const SchedulePassOptions &target, Node &node);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_SKEW_H
