#include "Handle.h"

using namespace tenure::runtime;

void tenure::runtime::destroyHandle(Handle &handle) {
  if (handle.kind == Kind::Value) {
    auto &value = static_cast<Value &>(handle);
    if (value.finalize)
      value.finalize(value.getPayload());
    if (value.kept)
      mlirAsyncRuntimeDropRef(value.kept, 1);
    if (value.task)
      drop(*value.task);
  }
  if (Failure *failure = handle.failure.load(relaxed))
    releaseFailure(failure);
  currentThread().blocks.deallocate(&handle, handle.sizeClass);
}

void tenure::runtime::settle(Handle &handle, Failure *failure) {
  if (handle.claimed.exchange(true, relaxed))
    return releaseFailure(failure);
  if (failure)
    handle.fail(failure);
  if (handle.kind != Kind::Group)
    currentThread().pendingHandles.add(-1);
  handle.complete();
}

void mlirAsyncRuntimeAddRef(TenureHandle handle, int64_t count) {
  if (Handle *object = getObject(handle))
    object->retain(count);
}

void mlirAsyncRuntimeDropRef(TenureHandle handle, int64_t count) {
  if (Handle *object = getObject(handle))
    drop(*object, count);
}

bool tenureIsReady(TenureHandle handle) {
  Handle *object = getObject(handle);
  return !object || object->isDone();
}

bool tenureGetFailure(TenureHandle handle, TenureFailure *description) {
  Failure *failure = getFailure(handle);
  if (failure)
    *description = lookAt(failure);
  return failure;
}

void tenureSetFailure(TenureHandle handle, const char *location,
                      const char *message) {
  Handle &object = *getObject(handle);
  // Nobody is left to look at the failure of a handle that was cancelled.
  if (!object.claimed.load(relaxed))
    settle(object, createFailure(location, message));
  drop(object);
}

void tenureExitWithFailure(TenureHandle failed, const char *location) {
  TenureFailure failure = lookAt(getFailure(failed));
  printDiagnostic(failure.location, "error", failure.message);
  tenureFatal(location, "awaited a task that failed");
}

TenureHandle tenureCreateReadyValue(int64_t bytes, void (*finalize)(void *)) {
  Value &value = createValue(currentThread(), 1, bytes);
  value.finalize = finalize;
  value.claimed.store(true, relaxed);
  value.state.store(TenureStateDone, relaxed);
  return &value;
}

TenureHandle tenureCreateFailed(const char *location, const char *message) {
  TenureHandle failed = tenureCreateReadyValue(0, nullptr);
  getObject(failed)->fail(createFailure(location, message));
  return failed;
}

void tenureKeepWithValue(TenureHandle handle, TenureHandle kept) {
  auto &value = *static_cast<Value *>(handle);
  if (value.kept) {
    auto &pair = *static_cast<Value *>(
        tenureCreateReadyValue(sizeof kept, [](void *payload) {
          mlirAsyncRuntimeDropRef(*static_cast<TenureHandle *>(payload), 1);
        }));
    new (pair.getPayload()) TenureHandle(kept);
    pair.kept = value.kept;
    kept = &pair;
  }
  value.kept = kept;
}
