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

  /* Room for the rank and descriptor of an unranked memref. */
  TenureLargestRank = 32,
  TenureDescriptorWords = 4 + 2 * TenureLargestRank,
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
 * lowering, the frame starts with its resume and destroy functions. The calls
 * that give it up take its address only so that LLVM sees it escape. */
TENURE_EXPORT TenureHandle tenureCreateTask(int64_t frameBytes,
                                            int64_t frameAlignment,
                                            int64_t flags, const char *name);
/* A value that `task` will complete, by tenureCompleteResult, before it ends.
 * Only for a task that has not yet suspended. */
TENURE_EXPORT TenureHandle tenureCreateResult(TenureHandle task, int64_t bytes);
/* The first suspension of a task: queues it once `dependency` is ready. */
TENURE_EXPORT void tenureStartTask(TenureHandle task, void *frame,
                                   TenureHandle dependency);
/* Any other suspension. */
TENURE_EXPORT void tenureSuspendTask(TenureHandle task, void *frame,
                                     TenureHandle awaited);
/* A task keeps its first failure. */
TENURE_EXPORT void tenureFailTask(TenureHandle task, const char *location,
                                  const char *message);
TENURE_EXPORT void tenureFailTaskAs(TenureHandle task, TenureHandle failed);
/* Makes `value` ready, with its task's failure if that has one. */
TENURE_EXPORT void tenureCompleteResult(TenureHandle value);
/* Completes the token and releases the frame. */
TENURE_EXPORT void tenureEndTask(TenureHandle task, void *frame);
/* Passes `memory` to free() when the frame is released. */
TENURE_EXPORT void tenureFreeWithFrame(TenureHandle task, void *memory);

/* For the frames of coroutines that are not tasks. */
TENURE_EXPORT void *tenureAllocateFrame(int64_t bytes, int64_t alignment);
TENURE_EXPORT void tenureFreeFrame(void *frame);

/* Whether to run a short task now: this thread has stack to spare, and either
 * works alone or has that many tasks queued. */
TENURE_EXPORT bool tenureShouldRunInline(int64_t enoughForThieves);
/* A ready value with one reference. */
TENURE_EXPORT TenureHandle tenureCreateReadyValue(int64_t bytes);
/* A failed handle with one reference, which serves as token or value. */
TENURE_EXPORT TenureHandle tenureCreateFailed(const char *location,
                                              const char *message);
/* Moves a reference to `kept` into `value`, which drops it when it dies.
 * A value keeps one at most. */
TENURE_EXPORT void tenureKeepWithValue(TenureHandle value, TenureHandle kept);
/* Writes `rank` and then the descriptor of that rank to `storage`. */
TENURE_EXPORT void tenureCopyDescriptor(int64_t *storage,
                                        const void *descriptor, int64_t rank,
                                        const char *location);

/* Holds are counted like handles. These are the ops of the tenure dialect. */
TENURE_EXPORT TenureHandle tenureCreateHold(void *memory, int64_t foreign);
TENURE_EXPORT TenureHandle tenureGetGlobalHold(void);
TENURE_EXPORT TenureHandle tenureGetAttachedHold(TenureHandle value);
TENURE_EXPORT bool tenureDisown(TenureHandle hold, int64_t deep);
TENURE_EXPORT bool tenureGiveAway(TenureHandle hold);
TENURE_EXPORT void tenureSetSlot(TenureHandle container, int64_t key,
                                 TenureHandle hold);
TENURE_EXPORT TenureHandle tenureGetSlot(TenureHandle container, int64_t key);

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
