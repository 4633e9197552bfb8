// Tokens, values and groups: counted objects that become ready once, well or
// with a failure, and then wake their waiters.

#ifndef TENURE_RUNTIME_HANDLE_H
#define TENURE_RUNTIME_HANDLE_H

#include "Failure.h"
#include "Thread.h"
#include "tenure/RuntimeABI.h"

namespace tenure::runtime {

struct Handle;

struct Waiter {
  /// Called once, by whoever completes the handle. It may free the waiter, and
  /// must not run a job.
  void (*wake)(Waiter &, Handle &);
  Waiter *next = nullptr;
};

enum class Kind : uint8_t { Token, Task, Value, Group, Hold };

struct Handle {
  std::atomic<uint32_t> references;
  Kind kind;
  BlockCache::SizeClass sizeClass;
  /// Decides between completing and cancelling a handle that has no task.
  std::atomic<bool> claimed{false};
  /// The list of waiters, until it becomes TenureStateDone.
  std::atomic<uintptr_t> state{0};
  std::atomic<Failure *> failure{nullptr};
  /// For a value: the task that produces it, of which it holds a reference.
  Handle *task = nullptr;
  /// For a value: the token that is completed with it, if known. Compared,
  /// never followed.
  const void *token = nullptr;

  bool isDone() const { return state.load(acquire) == TenureStateDone; }
  void retain(uint32_t count = 1) { references.fetch_add(count, relaxed); }

  /// Returns false, and does nothing, if the handle is ready.
  bool addWaiter(Waiter &waiter) {
    uintptr_t head = state.load(acquire);
    do {
      if (head == TenureStateDone)
        return false;
      waiter.next = toWaiter(head);
    } while (!state.compare_exchange_weak(
        head, reinterpret_cast<uintptr_t>(&waiter), acquireRelease, acquire));
    return true;
  }

  /// Makes the handle ready. The caller must hold a reference.
  void complete() {
    Waiter *waiter = toWaiter(state.exchange(TenureStateDone, acquireRelease));
    while (waiter) {
      Waiter *woken = std::exchange(waiter, waiter->next);
      woken->wake(*woken, *this);
    }
  }

  /// Takes over a reference to `cause`. The first failure stays.
  void fail(Failure *cause) {
    Failure *none = nullptr;
    if (!failure.compare_exchange_strong(none, cause, acquireRelease))
      releaseFailure(cause);
  }

private:
  static Waiter *toWaiter(uintptr_t word) {
    return __builtin_bit_cast(Waiter *, word);
  }
};

struct Value : Handle {
  /// Dropped with the value.
  TenureHandle kept = nullptr;

  void *getPayload() {
    return reinterpret_cast<char *>(this) + TenurePayloadOffset;
  }
};

static_assert(offsetof(Handle, state) == TenureStateOffset &&
              offsetof(Handle, failure) == TenureFailureOffset &&
              sizeof(Value) <= TenurePayloadOffset);

/// The object behind `handle`, or null if it is immediate.
inline Handle *getObject(TenureHandle handle) {
  return reinterpret_cast<uintptr_t>(handle) & TenureImmediateBit
             ? nullptr
             : static_cast<Handle *>(handle);
}

inline Failure *getFailure(TenureHandle handle) {
  Handle *object = getObject(handle);
  return object ? object->failure.load(acquire) : nullptr;
}

/// A pending handle of type T at the start of a block of `bytes`.
template <typename T>
T &createHandle(Thread &self, Kind kind, uint32_t references,
                size_t bytes = sizeof(T)) {
  T &handle = *new (self.blocks.allocate(bytes)) T;
  handle.references.store(references, relaxed);
  handle.kind = kind;
  handle.sizeClass = self.blocks.classify(bytes);
  return handle;
}

inline Value &createValue(Thread &self, uint32_t references, int64_t bytes) {
  return createHandle<Value>(self, Kind::Value, references,
                             TenurePayloadOffset + bytes);
}

void destroyHandle(Handle &handle);
/// Frees the buffer of a hold that has died, and drops its slots.
void releaseContents(Handle &hold);

inline void drop(Handle &handle, uint32_t count = 1) {
  // Nobody can add a reference to a handle of which we hold them all.
  if (handle.references.load(acquire) == count ||
      handle.references.fetch_sub(count, acquireRelease) == count)
    destroyHandle(handle);
}

/// Completes a handle that has no task, unless that has been done. Takes over
/// a reference to `failure`, which may be null.
void settle(Handle &handle, Failure *failure);

/// Writes what `group` lacks into `text`, for a person to read.
void describeGroup(const Handle &group, char *text, size_t size);

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_HANDLE_H
