// What the runtime keeps for each thread that uses it: its own workers, and
// the host's threads.

#ifndef TENURE_RUNTIME_THREAD_H
#define TENURE_RUNTIME_THREAD_H

#include "JobQueue.h"
#include "Pool.h"

#include <new>
#include <utility>

namespace tenure::runtime {

/// Whether a thread is making use of its core.
enum class Activity {
  Running,
  /// Asleep in the runtime, until something that it needs is ready.
  Waiting,
  /// Asleep inside a job, in a call that the runtime knows nothing about.
  Stuck,
};

/// Outlives its thread, and is then reused, so others may always look at it.
struct Thread {
  JobQueue queue;

  // Changed by the thread itself.
  alignas(cacheLine) Tally jobsStarted;
  Tally jobsEnded;
  /// Tokens and values created here, less those completed here.
  Tally pendingHandles;
  uint32_t spawns = 0;
  bool throttling = false;
  /// How many pending handles this thread tolerates; 0 is the default.
  int64_t pendingAllowance = 0;
  /// What mlirAsyncRuntimeCreateToken last returned here. Never followed.
  const void *lastToken = nullptr;
  /// The part of the stack in which other jobs may be run. The rest is for
  /// their own use.
  uintptr_t nestingFloor = 0, stackTop = 0;
  BlockCache blocks;

  // Changed under the scheduler's mutex.
  alignas(cacheLine) std::atomic<Activity> activity{Activity::Running};
  bool isWorker = false;
  bool signalled = false;
  Condition wakeUp;
  pthread_t native{};
  Thread *nextParked = nullptr;
  /// What the monitor saw last.
  int64_t jobsAtTick = 0, jobsAtCheck = 0;
  Nanoseconds cpuAtCheck = 0;

  // Changed on attaching and detaching.
  alignas(cacheLine) Thread *next = nullptr;
  std::atomic<bool> attached{true};
  std::atomic<clockid_t> cpuClock{};
  int number = 0;

  bool isInJob() const { return jobsStarted.get() != jobsEnded.get(); }
  bool hasStackRoom() const {
    auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    return here > nestingFloor && here < stackTop;
  }

  /// Objects made by `create` are released by `destroy`, on any thread.
  template <typename T, typename... Arguments>
  T &create(Arguments &&...arguments) {
    return *new (blocks.allocate(sizeof(T)))
        T{std::forward<Arguments>(arguments)...};
  }
  template <typename T>
  void destroy(T &object) {
    blocks.deallocate(&object, blocks.classify(sizeof(T)));
  }
};

/// The calling thread's record, or null if it has not used the runtime.
[[gnu::tls_model(
    "initial-exec")]] extern constinit thread_local Thread *thisThread;

Thread &attachThread();

inline Thread &currentThread() {
  return thisThread ? *thisThread : attachThread();
}

/// The start of the list of all records, which follows Thread::next.
Thread *firstThread();

bool hasQueuedJobs();
int64_t countPendingHandles();

/// Frees every record and the pool, unless something might still use them.
void releaseThreads();

/// In the child of a fork: drops the records of the threads that are gone.
void forgetOtherThreads();

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_THREAD_H
