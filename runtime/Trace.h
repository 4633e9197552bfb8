// The timeline that TENURE_TRACE asks for, in Chrome's JSON trace format.

#ifndef TENURE_RUNTIME_TRACE_H
#define TENURE_RUNTIME_TRACE_H

#include "JobQueue.h"

namespace tenure::runtime {

/// Runs `job` and records it as a slice on the track of `threadNumber`.
void runTraced(Job &job, int threadNumber);

/// Leaves a complete file, to which later slices can still be added.
void flushTrace();

/// Completes and closes the file, if any slice was recorded.
void closeTrace();

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_TRACE_H
