/* What the output of --tenure-async-to-llvm expects of the runtime, beyond
 * Runtime.h. Hosts do not need it. */

#ifndef TENURE_RUNTIMEABI_H
#define TENURE_RUNTIMEABI_H

#include "tenure/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  /* A handle with this bit is no object: it is ready, has not failed and is
   * not counted. Its other bits may hold a small value. */
  TenureImmediateBit = 1,

  /* Byte offsets of the fields that compiled code reads. */
  TenureStateOffset = 8,    /* TenureStateDone once the handle is ready */
  TenureFailureOffset = 16, /* not null once it has failed */
  TenureFrameOffset = 40,   /* of a task: the address of its frame */
  TenurePayloadOffset = 64, /* of a value; also the payload's alignment */

  TenureStateDone = 1,
};

enum TenureTaskFlags {
  /* The caller of tenureCreateTask gets a reference to the task as a token. */
  TenureTaskReturnsToken = 1,
  /* Once started, the task never holds its thread waiting for anything but
   * its own descendants, so a waiting thread may run it. */
  TenureTaskNeverBlocks = 2,
  /* Other tasks may point into the frame, so it outlives a failure. */
  TenureTaskLendsFrame = 4,
};

/* True when TENURE_TRACE is set. No task then runs inline. */
TENURE_EXPORT extern bool tenureTracing;

/* A task is a token with a coroutine frame. As in LLVM's switched-resume
 * lowering, the frame starts with its resume and destroy functions. */
TENURE_EXPORT TenureHandle tenureCreateTask(int64_t frameBytes,
                                            int64_t frameAlignment,
                                            int32_t flags, const char *name);
/* A value that `task` will complete, by tenureCompleteResult, before it ends.
 * Only for a task that has not yet suspended. */
TENURE_EXPORT TenureHandle tenureCreateResult(TenureHandle task, int64_t bytes);
/* The first suspension of a task: queues it once `dependency` is ready. */
TENURE_EXPORT void tenureStartTask(TenureHandle task, TenureHandle dependency);
/* Any other suspension. */
TENURE_EXPORT void tenureSuspendTask(TenureHandle task, TenureHandle awaited);
TENURE_EXPORT void tenureFailTask(TenureHandle task, const char *location,
                                  const char *message);
TENURE_EXPORT void tenureFailTaskAs(TenureHandle task, TenureHandle failed);
/* Makes `value` ready, with its task's failure if that has one. */
TENURE_EXPORT void tenureCompleteResult(TenureHandle value);
/* Completes the token and releases the frame. */
TENURE_EXPORT void tenureEndTask(TenureHandle task);
/* Passes `memory` to free() when the frame is released. */
TENURE_EXPORT void tenureFreeWithFrame(TenureHandle task, void *memory);

/* Whether there is enough queued work, and stack, to run a short task now. */
TENURE_EXPORT bool tenureShouldRunInline(void);
/* A ready value with one reference. `finalize`, if not null, gets the payload
 * when the last reference goes. */
TENURE_EXPORT TenureHandle tenureCreateReadyValue(int64_t bytes,
                                                  void (*finalize)(void *));
/* A failed handle with one reference, which serves as token or value. */
TENURE_EXPORT TenureHandle tenureCreateFailed(const char *location,
                                              const char *message);
/* Moves a reference to `kept` into `value`, which drops it when it dies. */
TENURE_EXPORT void tenureKeepWithValue(TenureHandle value, TenureHandle kept);

/* As MLIR's functions, with a location for what they may have to report. */
TENURE_EXPORT void tenureAwait(TenureHandle handle, const char *location);
TENURE_EXPORT TenureHandle tenureCreateGroup(int64_t size,
                                             const char *location);
TENURE_EXPORT int64_t tenureAddToGroup(TenureHandle member, TenureHandle group,
                                       const char *location);
/* Reports that code outside any task awaited `failed`, and exits. */
TENURE_EXPORT __attribute__((noreturn)) void
tenureExitWithFailure(TenureHandle failed, const char *location);

#ifdef __cplusplus
}
#endif

#endif /* TENURE_RUNTIMEABI_H */
