#include "Handle.h"

#include <cstring>

using namespace tenure::runtime;

void tenure::runtime::destroyHandle(Handle &handle) {
  if (handle.kind == Kind::Value) {
    auto &value = static_cast<Value &>(handle);
    if (value.kept)
      mlirAsyncRuntimeDropRef(value.kept, 1);
    if (value.task)
      drop(*value.task);
  } else if (handle.kind == Kind::Hold) {
    releaseContents(handle);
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

TenureHandle tenureCreateReadyValue(int64_t bytes) {
  Value &value = createValue(currentThread(), 1, bytes);
  value.claimed.store(true, relaxed);
  value.state.store(TenureStateDone, relaxed);
  return &value;
}

TenureHandle tenureCreateFailed(const char *location, const char *message) {
  TenureHandle failed = tenureCreateReadyValue(0);
  getObject(failed)->fail(createFailure(location, message));
  return failed;
}

void tenureKeepWithValue(TenureHandle handle, TenureHandle kept) {
  if (TenureHandle old =
          std::exchange(static_cast<Value *>(handle)->kept, kept))
    mlirAsyncRuntimeDropRef(old, 1);
}

void tenureCopyDescriptor(int64_t *storage, const void *descriptor,
                          int64_t rank, const char *location) {
  if (rank > TenureLargestRank)
    tenureFatal(location,
                "a task cannot keep an unranked memref of rank over 32");
  storage[0] = rank;
  // A loop may bring the same descriptor back to its storage.
  std::memmove(storage + 1, descriptor, (3 + 2 * rank) * sizeof(int64_t));
}
