// What a thread does when it cannot go on: it runs other jobs where that is
// safe, and otherwise sleeps and leaves its place to another thread.

#ifndef TENURE_RUNTIME_WAITING_H
#define TENURE_RUNTIME_WAITING_H

#include "Handle.h"

namespace tenure::runtime {

enum class Help {
  /// Only with jobs that the awaited handle needs.
  Needed,
  /// Also with any job that cannot block.
  Any,
};

/// Returns once `handle` is ready. `location` is for reporting a stall.
void waitFor(Handle &handle, Help help, const char *location);

/// Holds back a thread that starts tasks much faster than they end.
void catchUp(Thread &self);

/// To be called after starting a task.
inline void throttle(Thread &self) {
  if (++self.spawns % 256 == 0) [[unlikely]]
    catchUp(self);
}

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_WAITING_H
