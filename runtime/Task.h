// The coroutines that Tenure compiles. A task is its own token, job and waiter,
// and usually shares one block with its frame.

#ifndef TENURE_RUNTIME_TASK_H
#define TENURE_RUNTIME_TASK_H

#include "Handle.h"

namespace tenure::runtime {

/// Tells the job that will complete `member`, if it can be found, that a
/// thread which waits for `group` needs it.
void noteGroup(Thread &self, Handle &member, const void *group);

/// The name of the task that produces `handle`, or null if none does.
const char *getProducerName(Handle &handle);

/// Frees the frames of failed tasks, if no task is left that could use them.
void releaseLentFrames();

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_TASK_H
