// Running a job on top of a waiting one is safe in two cases. If the waiter
// needs the job, it could not have gone on without it. If the job cannot block,
// it returns by itself. Any other job might wait for what the waiter will do
// next.

#include "Waiting.h"

#include "Scheduler.h"
#include "Task.h"

#include <cstdio>

using namespace tenure::runtime;

namespace {
struct Sleeper : Waiter {
  Thread *thread;
};

std::atomic<Nanoseconds> stallThreshold{0};
/// Threads that sleep because they had no stack left to run jobs on.
std::atomic<int> deepSleepers{0};
} // namespace

static void reportStall(Handle &handle, const char *location) {
  char awaited[512], message[600];
  const char *kind = handle.kind == Kind::Value ? "value" : "token";
  if (handle.kind == Kind::Group)
    describeGroup(handle, awaited, sizeof awaited);
  else if (const char *producer = getProducerName(handle))
    std::snprintf(awaited, sizeof awaited, "the %s of the suspended task %s",
                  kind, producer);
  else
    std::snprintf(awaited, sizeof awaited, "a %s that no task produces", kind);
  std::snprintf(message, sizeof message,
                "no task can run; still waiting for %s", awaited);
  printDiagnostic(location, "warning", message);
}

static void sleepUntilDone(Thread &self, Handle &handle, const char *location) {
  auto wake = [](Waiter &waiter, Handle &) {
    scheduler.signal(*static_cast<Sleeper &>(waiter).thread);
  };
  Sleeper sleeper{{wake}, &self};
  if (!handle.addWaiter(sleeper))
    return;
  // Workers stay quiet: the host's wait is the one that the user sees.
  Nanoseconds patience = self.isWorker ? 0 : stallThreshold.load(relaxed);
  while (!scheduler.sleepUntilSignalled(self, patience ? now() + patience
                                                       : INT64_MAX)) {
    if (scheduler.isQuiescent() && !handle.isDone()) {
      reportStall(handle, location);
      patience = 0;
    }
  }
}

void tenure::runtime::waitFor(Handle &handle, Help help, const char *location) {
  auto isSafe = [&](Job &job) {
    return (help == Help::Any && !job.mayBlock) || job.token == &handle ||
           job.group.load(relaxed) == &handle ||
           (job.token && job.token == handle.token);
  };
  Thread &self = currentThread();
  bool helping = scheduler.admitHelper(self);
  for (Spinner spinner; !handle.isDone();) {
    if (Job *job = helping ? scheduler.findJob(self, isSafe) : nullptr) {
      scheduler.run(self, *job);
      spinner = {};
    } else if (!helping || scheduler.getWorkerCount() == 1 ||
               !spinner.pause()) {
      int deep = !self.hasStackRoom();
      deepSleepers += deep;
      sleepUntilDone(self, handle, location);
      deepSleepers -= deep;
    }
  }
}

void tenure::runtime::catchUp(Thread &self) {
  constexpr int64_t usualAllowance = 4096;
  int64_t pending = countPendingHandles();
  if (pending < usualAllowance)
    self.pendingAllowance = usualAllowance;
  if (pending <= self.pendingAllowance || self.throttling)
    return;

  self.throttling = true;
  bool helping = scheduler.admitHelper(self);
  auto cannotBlock = [](Job &job) { return !job.mayBlock; };
  for (int64_t goal = pending - usualAllowance / 2; pending > goal;) {
    int ran = 0;
    for (Job *job = nullptr;
         helping && ran < 256 && (job = scheduler.findJob(self, cannotBlock));
         ++ran)
      scheduler.run(self, *job);
    if (!ran)
      scheduler.sleepUntilIdle(self, now() + 10 * millisecond);
    int64_t before = std::exchange(pending, countPendingHandles());
    if (pending >= before) {
      // The tasks may be waiting for what this thread has yet to do.
      self.pendingAllowance = pending + pending / 2;
      break;
    }
  }
  self.throttling = false;
}

void tenureAwait(TenureHandle handle, const char *location) {
  if (!tenureIsReady(handle))
    waitFor(*getObject(handle), Help::Any, location);
  releaseLentFrames();
}

bool tenureShouldRunInline(int64_t enoughForThieves) {
  Thread &self = currentThread();
  return (self.queue.size() >= enoughForThieves ||
          scheduler.getWorkerCount() == 1) &&
         self.hasStackRoom() && deepSleepers.load(relaxed) == 0;
}

void tenureReportStalls(int64_t milliseconds) {
  constexpr int64_t longest = INT32_MAX;
  stallThreshold = std::clamp<int64_t>(milliseconds, 0, longest) * millisecond;
}
