// Chooses the loops that run on threads.

#ifndef TENURE_SCHEDULE_THREADS_H
#define TENURE_SCHEDULE_THREADS_H

#include "Schedule/Cycles.h"

namespace tenure::nest {

/// Marks the outermost loops under `node` that can run in chunks and may have
/// enough work for two.
void markThreads(Model &model, const SchedulePassOptions &target, Node &node);

/// Whether the statement only fills windows and arrays local to one trip of the
/// sliding `loop`, so that a chunk runs it while it warms up.
bool isWarmUp(const Model &model, const Loop &loop, const Statement &statement);

/// The windows that the sliding `loop` fills.
SmallVector<ArrayId> getWindows(const Model &model, const Loop &loop);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_THREADS_H
