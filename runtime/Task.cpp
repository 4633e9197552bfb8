#include "Task.h"

#include "Scheduler.h"
#include "Waiting.h"

using namespace tenure::runtime;

namespace {
/// How an LLVM coroutine's frame starts.
struct Frame {
  void (*resume)(void *);
  void (*destroy)(void *);
};

/// Memory to be freed with a frame.
struct Attachment {
  void *memory;
  Attachment *next;
};

/// Three parties meet at a suspension, in any order: the task parks, the
/// awaited handle wakes it, the host cancels it. Each sets its bit; whoever
/// first makes "Parked and one of the others" true queues the task.
enum Progress : uint8_t {
  Parked = 1,
  Woken = 2,
  Cancelled = 4,
  /// Destroyed while still on a waiter list, which then holds a reference.
  Abandoned = 8,
};

struct FramedHandle : Handle {
  Frame *frame;
};
static_assert(sizeof(Handle) == TenureFrameOffset);

/// The running or suspended coroutine holds one reference.
struct Task : FramedHandle, Waiter, Job {
  std::atomic<uint8_t> progress{Woken};
  bool lendsFrame = false;
  bool frameIsSeparate = false;
  Attachment *attachments = nullptr;
  Task *nextLender = nullptr;
};

constexpr size_t headerBytes = 2 * cacheLine;
static_assert(sizeof(Task) <= headerBytes);

/// Tasks that ended early, while their children might use their frames.
std::atomic<Task *> lenders{nullptr};
} // namespace

static Task &getTask(TenureHandle handle) {
  return static_cast<Task &>(*static_cast<Handle *>(handle));
}

static Task *getProducer(Handle &handle) {
  return static_cast<Task *>(handle.kind == Kind::Task ? &handle : handle.task);
}

static void runTask(Job &job) {
  auto &task = static_cast<Task &>(job);
  if (!(task.progress.load(relaxed) & Cancelled)) [[likely]]
    return task.frame->resume(task.frame);
  task.retain();
  if (task.progress.fetch_or(Abandoned, acquireRelease) & Woken)
    drop(task);
  task.fail(getCancellation());
  task.frame->destroy(task.frame);
}

/// Sets `bits`, queues the task if that falls to us, and returns the old bits.
static uint8_t arrive(Task &task, uint8_t bits) {
  auto isRunnable = [](uint8_t progress) {
    return (progress & Parked) && (progress & (Woken | Cancelled));
  };
  uint8_t before = task.progress.fetch_or(bits, acquireRelease);
  if (!isRunnable(before) && isRunnable(before | bits))
    scheduler.submit(currentThread(), task);
  return before;
}

static void wakeTask(Waiter &waiter, Handle &awaited) {
  auto &task = static_cast<Task &>(waiter);
  Failure *failure = awaited.failure.load(acquire);
  bool cancelled = failure && isCancellation(failure);
  if (arrive(task, cancelled ? Woken | Cancelled : Woken) & Abandoned)
    drop(task);
}

static void suspend(Thread &self, Task &task, TenureHandle awaited) {
  Handle *object = getObject(awaited);
  if (!object || object->isDone())
    return scheduler.submit(self, task);
  task.progress.fetch_and(Cancelled, relaxed);
  arrive(task, object->addWaiter(task) ? Parked : Parked | Woken);
}

static void releaseFrame(Thread &self, Task &task) {
  while (Attachment *attachment = task.attachments) {
    task.attachments = attachment->next;
    freeBuffer(attachment->memory);
    self.destroy(*attachment);
  }
  if (task.frameIsSeparate)
    std::free(task.frame);
}

static void addLender(Task &task) {
  task.nextLender = lenders.load(relaxed);
  while (!lenders.compare_exchange_weak(task.nextLender, &task, release)) {
  }
}

void tenure::runtime::releaseLentFrames() {
  if (!lenders.load(relaxed))
    return;
  Task *task = lenders.exchange(nullptr, acquire);
  bool unused = scheduler.isQuiescent() && countPendingHandles() == 0;
  while (task) {
    Task &lender = *std::exchange(task, task->nextLender);
    if (unused) {
      releaseFrame(currentThread(), lender);
      drop(lender);
    } else {
      addLender(lender);
    }
  }
}

void tenure::runtime::noteGroup(Thread &self, Handle &member,
                                const void *group) {
  if (Task *task = getProducer(member))
    return task->group.store(group, relaxed);
  // Code lowered by MLIR adds a token right after it has queued its job.
  self.queue.pop([&](Job &newest) {
    if (newest.token == &member)
      newest.group.store(group, relaxed);
    return false;
  });
}

const char *tenure::runtime::getProducerName(Handle &handle) {
  Task *task = getProducer(handle);
  return task ? task->name : nullptr;
}

TenureHandle tenureCreateTask(int64_t frameBytes, int64_t frameAlignment,
                              int64_t flags, const char *name) {
  Thread &self = currentThread();
  // A token may outlive its frame by far, so it keeps only a small one.
  bool separate =
      frameAlignment > cacheLine ||
      self.blocks.classify(headerBytes + frameBytes) == BlockCache::unpooled;
  auto &task = createHandle<Task>(self, Kind::Task,
                                  flags & TenureTaskReturnsToken ? 2 : 1,
                                  headerBytes + (separate ? 0 : frameBytes));
  Handle *token = &task;
  task.frame = static_cast<Frame *>(
      separate ? allocateOrDie(frameBytes,
                               std::max<int64_t>(frameAlignment, cacheLine))
               : reinterpret_cast<char *>(token) + headerBytes);
  task.frameIsSeparate = separate;
  task.lendsFrame = flags & TenureTaskLendsFrame;
  task.mayBlock = !(flags & TenureTaskNeverBlocks);
  task.wake = wakeTask;
  task.run = runTask;
  task.name = name;
  task.Job::token = token;
  self.pendingHandles.add(1);
  return token;
}

TenureHandle tenureCreateResult(TenureHandle handle, int64_t bytes) {
  Task &task = getTask(handle);
  task.references.store(task.references.load(relaxed) + 1, relaxed);
  Value &value = createValue(currentThread(), 2, bytes);
  value.task = &task;
  value.token = handle;
  return &value;
}

void tenureStartTask(TenureHandle task, void * /*frame*/,
                     TenureHandle dependency) {
  Thread &self = currentThread();
  suspend(self, getTask(task), dependency);
  throttle(self);
}

void tenureSuspendTask(TenureHandle task, void * /*frame*/,
                       TenureHandle awaited) {
  suspend(currentThread(), getTask(task), awaited);
}

void tenureFailTask(TenureHandle task, const char *location,
                    const char *message) {
  if (!getFailure(task))
    getTask(task).fail(createFailure(location, message));
}

void tenureFailTaskAs(TenureHandle task, TenureHandle failed) {
  getTask(task).fail(retainFailure(getFailure(failed)));
}

void tenureCompleteResult(TenureHandle handle) {
  Handle &value = *getObject(handle);
  if (Failure *failure = value.task->failure.load(relaxed)) [[unlikely]]
    value.fail(retainFailure(failure));
  value.complete();
  drop(value);
}

void tenureEndTask(TenureHandle handle, void * /*frame*/) {
  Task &task = getTask(handle);
  Thread &self = currentThread();
  bool keepFrame = task.lendsFrame && task.failure.load(relaxed);
  if (!keepFrame)
    releaseFrame(self, task);
  self.pendingHandles.add(-1);
  task.complete();
  keepFrame ? addLender(task) : drop(task);
}

void tenureFreeWithFrame(TenureHandle handle, void *memory) {
  Task &task = getTask(handle);
  task.attachments =
      &currentThread().create<Attachment>(memory, task.attachments);
}

void *tenureAllocateFrame(int64_t bytes, int64_t alignment) {
  return allocateOrDie(bytes,
                       std::max<size_t>(alignment, alignof(max_align_t)));
}

void tenureFreeFrame(void *frame) { std::free(frame); }

void tenureCancel(TenureHandle handle) {
  if (tenureIsReady(handle))
    return;
  Handle &object = *getObject(handle);
  if (Task *task = getProducer(object))
    arrive(*task, Cancelled);
  else
    settle(object, getCancellation());
}
