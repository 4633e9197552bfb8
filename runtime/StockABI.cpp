// MLIR's async ABI, for hosts and for code that MLIR's own passes lowered.
// Nothing is known about such coroutines: they may block, and their destroy
// path completes no token, so they are only ever resumed.

#include "Scheduler.h"
#include "Waiting.h"

#include <cstdio>

using namespace tenure::runtime;

namespace {
struct Resumption : Waiter, Job {
  void *coroutine;
  TenureResume resume;
};
} // namespace

static Resumption &createResumption(Thread &self, void *coroutine,
                                    TenureResume resume) {
  auto &resumption = *new (self.blocks.allocate(sizeof(Resumption))) Resumption;
  resumption.coroutine = coroutine;
  resumption.resume = resume;
  resumption.name = "coroutine";
  resumption.wake = [](Waiter &waiter, Handle &) {
    scheduler.submit(currentThread(), static_cast<Resumption &>(waiter));
  };
  resumption.run = [](Job &job) {
    auto &due = static_cast<Resumption &>(job);
    due.resume(due.coroutine);
    currentThread().destroy(due);
  };
  return resumption;
}

static void resumeAfter(TenureHandle awaited, void *coroutine,
                        TenureResume resume) {
  Thread &self = currentThread();
  if (tenureIsReady(awaited) && self.hasStackRoom())
    return resume(coroutine);
  Resumption &resumption = createResumption(self, coroutine, resume);
  Handle *object = getObject(awaited);
  if (!object || !object->addWaiter(resumption))
    scheduler.submit(self, resumption);
}

static void completeAndDrop(TenureHandle handle, Failure *failure) {
  settle(*getObject(handle), failure);
  drop(*getObject(handle));
}

static bool hasFailed(TenureHandle handle) {
  TenureFailure ignored;
  return tenureGetFailure(handle, &ignored);
}

TenureHandle mlirAsyncRuntimeCreateToken() {
  Thread &self = currentThread();
  self.pendingHandles.add(1);
  auto &token = createHandle<Handle>(self, Kind::Token, 2);
  self.lastToken = &token;
  return &token;
}

TenureHandle mlirAsyncRuntimeCreateValue(int64_t bytes) {
  Thread &self = currentThread();
  self.pendingHandles.add(1);
  Value &value = createValue(self, 2, bytes);
  value.token = self.lastToken;
  return &value;
}

void mlirAsyncRuntimeExecute(void *coroutine, TenureResume resume) {
  Thread &self = currentThread();
  Resumption &resumption = createResumption(self, coroutine, resume);
  // A task creates its token, then its values, and then gets here.
  resumption.token = std::exchange(self.lastToken, nullptr);
  scheduler.submit(self, resumption);
  throttle(self);
}

void *mlirAsyncRuntimeGetValueStorage(TenureHandle value) {
  return static_cast<Value *>(value)->getPayload();
}

void mlirAsyncRuntimeEmplaceToken(TenureHandle token) {
  completeAndDrop(token, nullptr);
}
void mlirAsyncRuntimeEmplaceValue(TenureHandle value) {
  completeAndDrop(value, nullptr);
}
void mlirAsyncRuntimeSetTokenError(TenureHandle token) {
  completeAndDrop(token, getUnexplainedFailure());
}
void mlirAsyncRuntimeSetValueError(TenureHandle value) {
  completeAndDrop(value, getUnexplainedFailure());
}

bool mlirAsyncRuntimeIsTokenError(TenureHandle token) {
  return hasFailed(token);
}
bool mlirAsyncRuntimeIsValueError(TenureHandle value) {
  return hasFailed(value);
}
bool mlirAsyncRuntimeIsGroupError(TenureHandle group) {
  return hasFailed(group);
}

void mlirAsyncRuntimeAwaitToken(TenureHandle token) { tenureAwait(token, ""); }
void mlirAsyncRuntimeAwaitValue(TenureHandle value) { tenureAwait(value, ""); }
void mlirAsyncRuntimeAwaitAllInGroup(TenureHandle group) {
  tenureAwait(group, "");
}

void mlirAsyncRuntimeAwaitTokenAndExecute(TenureHandle token, void *coroutine,
                                          TenureResume resume) {
  resumeAfter(token, coroutine, resume);
}
void mlirAsyncRuntimeAwaitValueAndExecute(TenureHandle value, void *coroutine,
                                          TenureResume resume) {
  resumeAfter(value, coroutine, resume);
}
void mlirAsyncRuntimeAwaitAllInGroupAndExecute(TenureHandle group,
                                               void *coroutine,
                                               TenureResume resume) {
  resumeAfter(group, coroutine, resume);
}

int64_t mlirAsyncRuntimGetNumWorkerThreads() { return tenureWorkerCount(); }

void mlirAsyncRuntimePrintCurrentThreadId() {
  std::printf("Current thread id: %lu\n", pthread_self());
  std::fflush(stdout);
}
