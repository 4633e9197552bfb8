#include "Scheduler.h"

namespace tenure::runtime {

constinit Scheduler scheduler;

static int readWorkerCount() {
  const char *text = std::getenv("TENURE_NUM_THREADS");
  if (!text || !*text) {
    cpu_set_t cpus[8];
    if (sched_getaffinity(0, sizeof cpus, cpus))
      return 1;
    return CPU_COUNT_S(sizeof cpus, cpus);
  }
  char *end = nullptr;
  long count = std::strtol(text, &end, 10);
  if (*end || count < 1 || count > 4096)
    tenureFatal("", "TENURE_NUM_THREADS must be a number from 1 to 4096");
  return count;
}

int Scheduler::configure() {
  int count = readWorkerCount();
  workerCount.store(count, relaxed);
  return count;
}

bool Scheduler::isWorthRobbing(const JobQueue &queue) {
  if (queue.size() > 1 || (thisThread && &queue == &thisThread->queue))
    return true;
  int64_t before = queue.getTimesEmptied();
  spinFor(microsecond);
  if (queue.getTimesEmptied() == before)
    return true;
  // Each look costs the owner a cache miss.
  spinFor(5 * microsecond);
  return false;
}

bool Scheduler::addWorker() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 8 << 20);
  auto start = [](void *) -> void * {
    scheduler.work();
    return nullptr;
  };
  pthread_t thread;
  int error = pthread_create(&thread, &attributes, start, nullptr);
  pthread_attr_destroy(&attributes);
  if (error)
    return false;
  ++workersStarted;
  ++awake;
  ++searching;
  return true;
}

void Scheduler::setUpWorkers() {
  currentThread();
  Guard guard(mutex);
  if (stopping)
    return;
  while (workersStarted < getWorkerCount() - 1 && addWorker()) {
  }
  while (workersAttached < workersStarted)
    idle.wait(mutex);
  workersAreSetUp.store(true, release);
}

void Scheduler::wakeWorkerLocked() {
  if (!needsWorker() || stopping)
    return;
  if (Thread *worker = parked) {
    parked = worker->nextParked;
    --workersParked;
    ++awake;
    ++searching;
    worker->signalled = true;
    worker->wakeUp.notifyAll();
  } else if (!addWorker() && awake == 0 && hostPlaceFree.load(relaxed)) {
    tenureFatal("", "cannot start a worker thread");
  }
}

void Scheduler::wakeWorker() {
  Guard guard(mutex);
  wakeWorkerLocked();
}

/// Moving a job costs both cores a few cache misses.
static bool wasWorthStealing(int64_t jobs, Nanoseconds time) {
  return time >
         std::min(5 * microsecond + jobs * microsecond / 2, 200 * microsecond);
}

void Scheduler::work() {
  Thread &self = attachThread();
  {
    Guard guard(mutex);
    self.isWorker = true;
    self.native = pthread_self();
    ++workersAttached;
    idle.notifyAll();
  }
  do {
    Nanoseconds restraint = 0;
    while (Job *job = search(self)) {
      Nanoseconds start = now();
      bool isUrgent = job->isUrgent;
      int64_t jobsBefore = self.jobsEnded.get();
      do
        run(self, *job);
      while (awake.load(relaxed) <= getPlaces() &&
             (job = self.queue.pop([](Job &) { return true; })));
      ++searching;
      if (isUrgent ||
          wasWorthStealing(self.jobsEnded.get() - jobsBefore, now() - start)) {
        restraint /= 2;
        continue;
      }
      // Leave such jobs to their creator for a while, unless that is waiting.
      restraint = std::min(2 * restraint + microsecond, 40 * microsecond);
      if (!hostPlaceFree.load(relaxed) && idleWaiters.load(relaxed) == 0)
        spinFor(restraint);
    }
  } while (park(self));
}

/// The caller counts as searching, until it gets a job or parks.
Job *Scheduler::search(Thread &self) {
  Spinner spinner;
  while (awake.load(relaxed) <= getPlaces()) {
    if (Job *job = findJob(self, [](Job &) { return true; })) {
      --searching;
      if (needsWorker() && hasQueuedJobs())
        wakeWorker();
      return job;
    }
    if (idleWaiters.load(relaxed) || getWorkerCount() == 1 || !spinner.pause())
      break;
  }
  return nullptr;
}

bool Scheduler::park(Thread &self) {
  Guard guard(mutex);
  --searching;
  --awake;
  self.nextParked = std::exchange(parked, &self);
  ++workersParked;
  if (hasQueuedJobs())
    wakeWorkerLocked();
  else
    lendHostPlace(false);
  if (!self.signalled)
    idle.notifyAll();
  while (!self.signalled && !stopping)
    self.wakeUp.wait(mutex);
  self.isWorker = self.signalled;
  return std::exchange(self.signalled, false);
}

void Scheduler::lendHostPlace(bool lend) {
  hostPlaceLent = lend;
  hostPlaceFree.store(lend || sleepingHosts > 0, relaxed);
}

void Scheduler::setActivity(Thread &thread, Activity activity) {
  Activity before = thread.activity.exchange(activity, relaxed);
  stuckThreads += (activity == Activity::Stuck) - (before == Activity::Stuck);
  int woke = (activity == Activity::Running) - (before == Activity::Running);
  if (thread.isWorker) {
    awake += woke;
  } else {
    sleepingHosts -= woke;
    lendHostPlace(false);
  }
  if (woke < 0 && hasQueuedJobs())
    wakeWorkerLocked();
}

void Scheduler::markRunning(Thread &self) {
  Guard guard(mutex);
  setActivity(self, Activity::Running);
}

bool Scheduler::admitHelper(Thread &self) {
  if (!self.hasStackRoom())
    return false;
  if (self.isWorker || self.isInJob())
    return true;
  if (awake.load(relaxed) >= getWorkerCount())
    return false;
  if (hostPlaceFree.load(relaxed)) {
    Guard guard(mutex);
    lendHostPlace(false);
  }
  return true;
}

bool Scheduler::sleepUntilSignalled(Thread &self, Nanoseconds deadline) {
  Guard guard(mutex);
  if (!self.signalled)
    setActivity(self, Activity::Waiting);
  while (!self.signalled && now() < deadline)
    self.wakeUp.waitUntil(mutex, deadline);
  return std::exchange(self.signalled, false);
}

void Scheduler::signal(Thread &sleeper) {
  {
    // The sleeper counts as running from now on, so that there is no moment
    // of false quiescence.
    Guard guard(mutex);
    setActivity(sleeper, Activity::Running);
    sleeper.signalled = true;
  }
  sleeper.wakeUp.notifyAll();
}

void Scheduler::sleepUntilIdle(Thread &self, Nanoseconds deadline) {
  Guard guard(mutex);
  // It will carry on by itself, like a thread that sleeps outside the runtime.
  setActivity(self, Activity::Stuck);
  if (awake.load(relaxed) > 0 || stuckThreads > 1) {
    ++idleWaiters;
    idle.waitUntil(mutex, deadline);
    --idleWaiters;
  }
  setActivity(self, Activity::Running);
}

bool Scheduler::isQuiescentLocked() const {
  if (awake.load(relaxed) > 0 || stuckThreads > 0)
    return false;
  for (Thread *thread = firstThread(); thread; thread = thread->next)
    if (thread->isInJob() && thread->activity != Activity::Waiting)
      return false;
  return !hasQueuedJobs();
}

bool Scheduler::isQuiescent() {
  Guard guard(mutex);
  return isQuiescentLocked();
}

bool Scheduler::stop() {
  Guard guard(mutex);
  ++sleepingHosts;
  ++idleWaiters;
  lendHostPlace(false);
  while (stopping || !isQuiescentLocked()) {
    if (hasQueuedJobs())
      wakeWorkerLocked();
    idle.waitUntil(mutex, now() + 10 * millisecond);
  }
  --idleWaiters;
  --sleepingHosts;
  lendHostPlace(false);
  if (workersParked != workersStarted)
    return false;

  stopping = true;
  auto join = [&](pthread_t thread, Condition &wakeUp) {
    wakeUp.notifyAll();
    mutex.unlock();
    pthread_join(thread, nullptr);
    mutex.lock();
  };
  // A record is reused once its thread has ended, which may be at any time.
  while (Thread *worker = parked) {
    parked = worker->nextParked;
    join(worker->native, worker->wakeUp);
  }
  if (hasMonitor)
    join(monitorThread, monitorWakeUp);
  workersStarted = workersAttached = workersParked = 0;
  workersAreSetUp.store(false, relaxed);
  stopping = hasMonitor = false;
  monitorWatching.store(false, relaxed);
  if (hasQueuedJobs()) {
    // Another host thread has queued them meanwhile.
    mutex.unlock();
    alertMonitor();
    mutex.lock();
  } else {
    workerCount.store(0, relaxed);
  }
  return true;
}

} // namespace tenure::runtime

int64_t tenureWorkerCount() {
  return tenure::runtime::scheduler.getWorkerCount();
}
