// The scheduler's thread that guarantees progress. While jobs are queued it
// looks every few milliseconds for a place that is going unused: the host's,
// or that of a thread asleep inside a job. Otherwise it sleeps.

#include "Scheduler.h"

namespace tenure::runtime {

/// A thread that uses no CPU for this long inside one job is replaced.
constexpr Nanoseconds stuckAfter = 50 * millisecond;
constexpr int quietTicksBeforeSleep = 10;

void Scheduler::alertMonitor() {

  Guard guard(mutex);
  if (stopping)
    return;
  monitorWatching.store(true, relaxed);
  if (std::exchange(hasMonitor, true))
    return monitorWakeUp.notifyAll();
  auto start = [](void *) -> void * {
    scheduler.monitor();
    return nullptr;
  };
  if (pthread_create(&monitorThread, nullptr, start, nullptr))
    tenureFatal("", "cannot start a worker thread");
}

/// Lends the host's place unless a host thread has been running jobs.
void Scheduler::checkHosts() {
  bool helping = false;
  for (Thread *thread = firstThread(); thread; thread = thread->next) {
    int64_t jobs = thread->jobsStarted.get();
    bool advanced = std::exchange(thread->jobsAtTick, jobs) != jobs;
    helping |= !thread->isWorker && (advanced || thread->isInJob());
  }
  if (!helping && sleepingHosts == 0)
    lendHostPlace(true);
}

void Scheduler::checkForStuckThreads() {
  for (Thread *thread = firstThread(); thread; thread = thread->next) {
    if (!thread->isInJob() || thread->activity != Activity::Running)
      continue;
    int64_t jobs = thread->jobsStarted.get();
    Nanoseconds cpu = now(thread->cpuClock.load(relaxed));
    bool sameJob = std::exchange(thread->jobsAtCheck, jobs) == jobs;
    bool asleep =
        cpu - std::exchange(thread->cpuAtCheck, cpu) < stuckAfter / 20;
    if (sameJob && asleep)
      setActivity(*thread, Activity::Stuck);
  }
}

void Scheduler::monitor() {
  Guard guard(mutex);
  Nanoseconds nextCheck = 0, tick = millisecond;
  for (int quietTicks = 0; !stopping;) {
    monitorWakeUp.waitUntil(mutex, now() + tick);
    if (hasQueuedJobs()) {
      quietTicks = 0;
      monitorWatching.store(true, relaxed);
      checkHosts();
      if (now() >= nextCheck) {
        checkForStuckThreads();
        nextCheck = now() + stuckAfter;
      }
      tick = needsWorker() ? millisecond : 4 * millisecond;
      wakeWorkerLocked();
    } else if (++quietTicks == quietTicksBeforeSleep) {
      // One more tick shows any job whose submitter still saw us watching.
      monitorWatching.store(false, relaxed);
    } else if (quietTicks > quietTicksBeforeSleep) {
      while (!monitorWatching.load(relaxed) && !stopping)
        monitorWakeUp.wait(mutex);
      quietTicks = 0;
      tick = millisecond;
    }
  }
}

} // namespace tenure::runtime
