// A thread's runnable jobs. The owner adds and takes the newest; thieves take
// the oldest.
//
// Adding takes no lock. Taking does: uncontended, that costs the one atomic
// exchange that a lock-free deque needs too, and it lets a taker look at a job
// first and lets a thief take many at once.

#ifndef TENURE_RUNTIME_JOBQUEUE_H
#define TENURE_RUNTIME_JOBQUEUE_H

#include "Pool.h"
#include "Sync.h"

#include <algorithm>

namespace tenure::runtime {

struct Job {
  /// May free the job.
  void (*run)(Job &);
  /// For the trace.
  const char *name;
  /// The token that this job works towards and a group that the token is in,
  /// if known. They are compared, never followed.
  const void *token = nullptr;
  std::atomic<const void *> group{nullptr};
  /// Whether it may hold its thread waiting for something unrelated.
  bool mayBlock = true;
  /// A thief takes it only to run it at once, never for its own queue.
  bool isUrgent = false;
};

class alignas(cacheLine) JobQueue {
public:
  JobQueue() { grow(); }
  JobQueue(const JobQueue &) = delete;
  ~JobQueue() { std::free(static_cast<void *>(slots)); }

  /// Exact only for the owner, while nobody steals.
  int64_t size() const { return end.load(relaxed) - begin.load(relaxed); }

  /// For the owner.
  void push(Job &job) {
    int64_t index = end.load(relaxed);
    if (index - begin.load(acquire) == capacity) [[unlikely]]
      grow();
    slot(index) = &job;
    end.store(index + 1, release);
  }

  /// For the owner: takes the newest job if there is one and `accept` does.
  template <typename Predicate>
  Job *pop(Predicate accept) {
    if (size() <= 0)
      return nullptr;
    Guard guard(lock);
    int64_t last = end.load(relaxed) - 1, first = begin.load(relaxed);
    if (last < first || !accept(*slot(last)))
      return nullptr;
    end.store(last, relaxed);
    if (last == first)
      timesEmptied.add(1);
    return slot(last);
  }

  static constexpr int largestTheft = 32;

  /// Moves up to half of the jobs to `loot`, oldest first, stopping at one
  /// that `accept` refuses. Returns how many.
  template <typename Predicate>
  int steal(Job *(&loot)[largestTheft], Predicate accept) {
    if (!lock.tryLock())
      return 0;
    int64_t first = begin.load(relaxed);
    int64_t wanted =
        std::min<int64_t>((end.load(acquire) - first + 1) / 2, largestTheft);
    int count = 0;
    for (; count < wanted; ++count) {
      Job *job = slot(first + count);
      if (!accept(*job) || (count > 0 && job->isUrgent))
        break;
      loot[count] = job;
    }
    begin.store(first + count, release);
    lock.unlock();
    return count;
  }

  /// How often the owner has taken its own last job.
  int64_t getTimesEmptied() const { return timesEmptied.get(); }

private:
  Job *&slot(int64_t index) { return slots[index & (capacity - 1)]; }

  [[gnu::noinline]] void grow() {
    Guard guard(lock);
    int64_t larger = std::max<int64_t>(2 * capacity, 256);
    auto **moved = static_cast<Job **>(allocateOrDie(larger * sizeof(Job *)));
    for (int64_t i = begin.load(relaxed); i < end.load(relaxed); ++i)
      moved[i & (larger - 1)] = slot(i);
    std::free(static_cast<void *>(slots));
    slots = moved;
    capacity = larger;
  }

  SpinLock lock;
  std::atomic<int64_t> begin{0}, end{0};
  Tally timesEmptied;
  Job **slots = nullptr;
  int64_t capacity = 0;
};

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_JOBQUEUE_H
