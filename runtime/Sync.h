// Locks, clocks and spinning, on libc alone: programs that link the runtime
// need no C++ library.

#ifndef TENURE_RUNTIME_SYNC_H
#define TENURE_RUNTIME_SYNC_H

#include <atomic>
#include <cstdint>
#include <ctime>
#include <pthread.h>
#include <sched.h>

namespace tenure::runtime {

constexpr auto relaxed = std::memory_order_relaxed;
constexpr auto acquire = std::memory_order_acquire;
constexpr auto release = std::memory_order_release;
constexpr auto acquireRelease = std::memory_order_acq_rel;

constexpr int cacheLine = 64;

using Nanoseconds = int64_t;
constexpr Nanoseconds microsecond = 1000;
constexpr Nanoseconds millisecond = 1000 * microsecond;
constexpr Nanoseconds second = 1000 * millisecond;

inline Nanoseconds now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * second + time.tv_nsec;
}

inline void relaxCpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

inline void spinFor(Nanoseconds time) {
  for (Nanoseconds end = now() + time; now() < end;)
    relaxCpu();
}

/// Paces a thread that polls for a while before it gives up and sleeps.
class Spinner {
public:
  /// Pauses briefly. Returns false once polling has gone on long enough.
  bool pause() {
    Nanoseconds time = now();
    if (!start)
      start = time;
    // The thread that we wait for may need this very core.
    if (time - start > 20 * microsecond)
      sched_yield();
    else
      relaxCpu();
    return time - start < 150 * microsecond;
  }

private:
  Nanoseconds start = 0;
};

/// A number that one thread changes and any may read.
class Tally {
public:
  int64_t add(int64_t amount) {
    int64_t sum = get() + amount;
    value.store(sum, relaxed);
    return sum;
  }
  int64_t get() const { return value.load(relaxed); }

private:
  std::atomic<int64_t> value{0};
};

class SpinLock {
public:
  bool tryLock() { return !held.exchange(true, acquire); }
  void lock() {
    while (!tryLock())
      for (int spins = 0; held.load(relaxed); ++spins)
        spins < 200 ? relaxCpu() : void(sched_yield());
  }
  void unlock() { held.store(false, release); }

private:
  std::atomic<bool> held{false};
};

class Mutex {
public:
  void lock() { pthread_mutex_lock(&native); }
  void unlock() { pthread_mutex_unlock(&native); }

private:
  friend class Condition;
  pthread_mutex_t native = PTHREAD_MUTEX_INITIALIZER;
};

template <typename Lock>
class Guard {
public:
  explicit Guard(Lock &lock) : lock(lock) { lock.lock(); }
  Guard(const Guard &) = delete;
  ~Guard() { lock.unlock(); }

private:
  Lock &lock;
};

/// Any wait may end early.
class Condition {
public:
  void wait(Mutex &mutex) { pthread_cond_wait(&native, &mutex.native); }
  void waitUntil(Mutex &mutex, Nanoseconds deadline) {
    timespec time{deadline / second, deadline % second};
    pthread_cond_clockwait(&native, &mutex.native, CLOCK_MONOTONIC, &time);
  }
  void notifyAll() { pthread_cond_broadcast(&native); }

private:
  pthread_cond_t native = PTHREAD_COND_INITIALIZER;
};

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_SYNC_H
