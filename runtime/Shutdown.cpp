// Ending the runtime: on request, at exit, on dlclose, and in a forked child.

#include "Scheduler.h"
#include "Task.h"

using namespace tenure::runtime;

/// Returns whether the runtime's threads have all ended.
static bool stopThreads() {

  // A task that calls exit() cannot wait for itself.
  if (thisThread && thisThread->isInJob())
    return false;
  bool stopped = scheduler.stop();
  releaseLentFrames();
  return stopped;
}

int tenureFinish() {
  stopThreads();
  flushTrace();
  return reportUnseenFailures() ? 1 : 0;
}

[[gnu::destructor]] static void unload() {
  bool stopped = stopThreads();
  closeTrace();
  reportUnseenFailures();
  if (stopped)
    releaseThreads();
}

[[gnu::constructor]] static void prepareForForks() {
  pthread_atfork(nullptr, nullptr, [] {
    new (&scheduler) Scheduler;
    forgetOtherThreads();
  });
}
