#include "Thread.h"

#include "tenure/Runtime.h"

namespace tenure::runtime {

constinit thread_local Thread *thisThread = nullptr;

namespace {
Mutex registryMutex;
std::atomic<Thread *> threads{nullptr};
/// Its destructor runs when a thread exits. Exists while `threads` is not null.
pthread_key_t exitKey;
} // namespace

Thread *firstThread() { return threads.load(acquire); }

static void detach(void *record) {
  thisThread = nullptr;
  static_cast<Thread *>(record)->attached.store(false, release);
}

static void measureStack(Thread &thread) {
  constexpr size_t forNesting = 1 << 20, leastForJobs = 512 << 10;
  pthread_attr_t attributes;
  void *lowest = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  thread.stackTop = reinterpret_cast<uintptr_t>(lowest) + size;
  thread.nestingFloor =
      thread.stackTop -
      std::min(forNesting, size - std::min(size, leastForJobs));
}

static Thread &findOrAddRecord() {
  Guard guard(registryMutex);
  Thread *first = firstThread();
  for (Thread *thread = first; thread; thread = thread->next)
    if (!thread->attached.exchange(true, acquire))
      return *thread;

  if (!first && pthread_key_create(&exitKey, detach))
    tenureFatal("", "out of thread-local keys");
  auto *thread = new (allocateOrDie(sizeof(Thread), alignof(Thread))) Thread;
  thread->next = first;
  thread->number = first ? first->number + 1 : 0;
  threads.store(thread, release);
  return *thread;
}

Thread &attachThread() {
  Thread &thread = findOrAddRecord();
  measureStack(thread);
  clockid_t cpuClock{};
  pthread_getcpuclockid(pthread_self(), &cpuClock);
  thread.cpuClock.store(cpuClock, relaxed);
  pthread_setspecific(exitKey, &thread);
  thisThread = &thread;
  return thread;
}

bool hasQueuedJobs() {
  for (Thread *thread = firstThread(); thread; thread = thread->next)
    if (thread->queue.size() > 0)
      return true;
  return false;
}

int64_t countPendingHandles() {
  int64_t count = 0;
  for (Thread *thread = firstThread(); thread; thread = thread->next)
    count += thread->pendingHandles.get();
  return count;
}

void releaseThreads() {
  Guard guard(registryMutex);
  if (!firstThread())
    return;
  pthread_key_delete(exitKey);
  if (tenureLiveObjectCount() != 0)
    return;
  for (Thread *thread = firstThread(); thread; thread = thread->next)
    if (thread != thisThread && thread->attached.load(acquire))
      return;

  thisThread = nullptr;
  for (Thread *thread = threads.exchange(nullptr); thread;) {
    Thread *released = std::exchange(thread, thread->next);
    released->~Thread();
    std::free(released);
  }
  BlockCache::releasePool();
}

void forgetOtherThreads() {
  new (&registryMutex) Mutex;
  BlockCache::resetPoolLock();
  if (thisThread)
    thisThread->next = nullptr;
  threads.store(thisThread);
}

} // namespace tenure::runtime

int64_t tenureLiveObjectCount() {
  using namespace tenure::runtime;
  int64_t count = 0;
  for (Thread *thread = firstThread(); thread; thread = thread->next)
    count += thread->blocks.getLiveCount();
  return count;
}
