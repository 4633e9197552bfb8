// Parallel loops. Whoever takes part claims the next index until none is left,
// so the caller alone is enough and nobody waits for a helper to arrive.

#include "Scheduler.h"
#include "Waiting.h"

using namespace tenure::runtime;

namespace {
/// Ready once every index has been run. Queued several times over as a job;
/// each entry holds a reference, since it may be taken after the loop is over.
struct Loop : Handle, Job {
  void (*body)(void *, int64_t);
  void *context;
  int64_t count;
  std::atomic<int64_t> nextIndex{0}, finished{0};

  void takePart() {
    int64_t ran = 0;
    for (int64_t index; (index = nextIndex.fetch_add(1, relaxed)) < count;
         ++ran)
      body(context, index);
    if (ran && finished.fetch_add(ran, acquireRelease) + ran == count)
      complete();
  }
};
} // namespace

void tenureParallelFor(int64_t count, void (*body)(void *, int64_t),
                       void *context) {
  int64_t helpers =
      count > 1 ? std::min<int64_t>(count, scheduler.getWorkerCount()) - 1 : 0;
  if (helpers == 0) {
    for (int64_t index = 0; index < count; ++index)
      body(context, index);
    return;
  }

  Thread &self = currentThread();
  auto &loop = createHandle<Loop>(self, Kind::Token, 1 + helpers);
  loop.body = body;
  loop.context = context;
  loop.count = count;
  loop.name = "parallel loop";
  loop.mayBlock = false;
  loop.run = [](Job &job) {
    auto &joined = static_cast<Loop &>(job);
    joined.takePart();
    drop(joined);
  };
  for (int64_t i = 0; i < helpers; ++i)
    self.queue.push(loop);
  scheduler.offerWork();

  // Running it as a job tells the monitor that this thread is in use.
  loop.retain();
  scheduler.run(self, loop);
  while (self.queue.pop([&](Job &job) { return &job == &loop; }))
    drop(loop);
  if (!loop.isDone())
    waitFor(loop, Help::Needed, "");
  drop(loop);
}
