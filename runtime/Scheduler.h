// Decides which threads are awake, so that tenureWorkerCount() of them work.
//
// The host counts as one of them, since it runs jobs while it waits. Its place
// goes to a worker while it sleeps in the runtime, or when the monitor finds it
// busy elsewhere. A worker that sleeps inside a job gives up its place too.
//
// A worker runs its own newest job, else searches the other queues, and parks
// when that has been fruitless for a while. Queuing a job wakes a worker only
// if none is searching; a searcher that finds work wakes the next. Queuing has
// no fence, so a wake-up can be missed, rarely: the monitor makes up for it.

#ifndef TENURE_RUNTIME_SCHEDULER_H
#define TENURE_RUNTIME_SCHEDULER_H

#include "Thread.h"
#include "Trace.h"
#include "tenure/RuntimeABI.h"

namespace tenure::runtime {

class Scheduler {
public:
  int getWorkerCount() {
    int count = workerCount.load(relaxed);
    return count ? count : configure();
  }

  /// Queues `job` and sees to it that it runs.
  void submit(Thread &self, Job &job) {
    self.queue.push(job);
    if (!monitorWatching.load(relaxed)) [[unlikely]]
      alertMonitor();
    offerWork();
  }

  /// Sets up the caller and a worker for every other place, unless that has
  /// been done, so that no thread has to allocate for itself later.
  void startWorkers() {
    if (!workersAreSetUp.load(acquire)) [[unlikely]]
      setUpWorkers();
  }

  /// Wakes a worker if there is a place for one and none is searching.
  void offerWork() {
    if (needsWorker()) [[unlikely]]
      wakeWorker();
  }

  void run(Thread &self, Job &job) {
    self.jobsStarted.add(1);
    if (tenureTracing) [[unlikely]]
      runTraced(job, self.number);
    else
      job.run(job);
    self.jobsEnded.add(1);
    if (self.activity.load(relaxed) != Activity::Running) [[unlikely]]
      markRunning(self);
  }

  /// Takes a job that `accept` allows, from any queue.
  template <typename Predicate>
  Job *findJob(Thread &self, Predicate accept) {
    if (Job *job = self.queue.pop(accept))
      return job;
    // Starting after our own record spreads the thieves out.
    for (Thread *victim = &self;;) {
      victim = victim->next ? victim->next : firstThread();
      if (Job *job = stealFrom(self, *victim, accept))
        return job;
      if (victim == &self)
        return nullptr;
    }
  }

  /// Whether `self`, which is about to wait, may run jobs meanwhile.
  bool admitHelper(Thread &self);

  /// Sleeps until `signal(self)`, and returns true, or until `deadline`.
  bool sleepUntilSignalled(Thread &self, Nanoseconds deadline);
  void signal(Thread &sleeper);

  /// Sleeps until a worker runs out of work, or until `deadline`.
  void sleepUntilIdle(Thread &self, Nanoseconds deadline);

  /// Whether no job is queued or running, but for those that wait in the
  /// runtime.
  bool isQuiescent();

  /// Waits for quiescence, then ends the threads. Returns false, leaving them,
  /// if a worker still waits for something.
  bool stop();

private:
  /// Not a queue's only job if the owner keeps up with it: moving a chain of
  /// tasks from core to core gains nothing.
  static bool isWorthRobbing(const JobQueue &queue);

  template <typename Predicate>
  Job *stealFrom(Thread &self, Thread &victim, Predicate accept) {
    if (victim.queue.size() <= 0 || !isWorthRobbing(victim.queue))
      return nullptr;
    Job *loot[JobQueue::largestTheft];
    int count = victim.queue.steal(loot, accept);
    for (int i = 1; i < count; ++i)
      self.queue.push(*loot[i]);
    return count ? loot[0] : nullptr;
  }

  int getPlaces() { return getWorkerCount() - 1 + hostPlaceFree.load(relaxed); }
  bool needsWorker() {
    return searching.load(relaxed) == 0 && awake.load(relaxed) < getPlaces();
  }

  int configure();
  void setUpWorkers();
  void wakeWorker();
  void markRunning(Thread &self);
  void work();
  Job *search(Thread &self);
  bool park(Thread &self);
  void alertMonitor();
  void monitor();

  // These need the mutex.
  bool addWorker();
  void wakeWorkerLocked();
  void setActivity(Thread &thread, Activity activity);
  void lendHostPlace(bool lend);
  bool isQuiescentLocked() const;
  void checkHosts();
  void checkForStuckThreads();

  // Read without the mutex.
  std::atomic<int> workerCount{0};
  /// Workers that are running or searching.
  std::atomic<int> awake{0};
  std::atomic<int> searching{0};
  std::atomic<bool> hostPlaceFree{false};
  std::atomic<bool> monitorWatching{false};
  std::atomic<bool> workersAreSetUp{false};
  std::atomic<int> idleWaiters{0};

  alignas(cacheLine) Mutex mutex;
  Condition idle, monitorWakeUp;
  Thread *parked = nullptr;
  int workersStarted = 0, workersAttached = 0, workersParked = 0;
  int sleepingHosts = 0, stuckThreads = 0;
  bool hostPlaceLent = false;
  bool stopping = false, hasMonitor = false;
  pthread_t monitorThread{};
};

extern constinit Scheduler scheduler;

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_SCHEDULER_H
