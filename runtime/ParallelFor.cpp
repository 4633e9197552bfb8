// Parallel loops. Whoever takes part claims the next index until none is left,
// so the caller alone is enough and nobody waits for a helper to arrive. Only
// the first loop allocates.

#include "Scheduler.h"
#include "Waiting.h"

using namespace tenure::runtime;

namespace {
/// Lives on the caller's stack, and is queued once for each helper. It is ready
/// when every entry has been run or taken back.
struct Loop : Handle, Job {
  void (*body)(void *, int64_t);
  void *context;
  int64_t count;
  std::atomic<int64_t> nextIndex{0}, entries{0};

  void takePart() {
    for (int64_t index; (index = nextIndex.fetch_add(1, relaxed)) < count;)
      body(context, index);
    leave();
  }

  void leave() {
    if (entries.fetch_sub(1, acquireRelease) == 1)
      complete();
  }
};
} // namespace

void tenureParallelFor(int64_t count, void (*body)(void *, int64_t),
                       void *context) {
  int workers = scheduler.getWorkerCount();
  if (workers > 1)
    scheduler.startWorkers();
  if (workers == 1 || count <= 1) {
    for (int64_t index = 0; index < count; ++index)
      body(context, index);
    return;
  }

  Thread &self = currentThread();
  int64_t helpers = std::min<int64_t>(count, workers) - 1;
  Loop loop{};
  loop.body = body;
  loop.context = context;
  loop.count = count;
  loop.entries.store(1 + helpers, relaxed);
  loop.name = "parallel loop";
  loop.Job::token = static_cast<Handle *>(&loop);
  loop.mayBlock = false;
  loop.isUrgent = true;
  loop.run = [](Job &job) { static_cast<Loop &>(job).takePart(); };
  for (int64_t i = 0; i < helpers; ++i)
    self.queue.push(loop);
  scheduler.offerWork();

  // Running it as a job tells the monitor that this thread is in use.
  scheduler.run(self, loop);
  while (self.queue.pop([&](Job &job) { return &job == &loop; }))
    loop.leave();
  if (!loop.isDone())
    waitFor(loop, Help::Needed, "");
}
