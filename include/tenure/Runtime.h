/* The C API of Tenure's runtime, for programs that host compiled code.
 *
 * Any thread may call these functions. The runtime starts no thread and
 * allocates nothing until it is first used. See docs/runtime.md. */

#ifndef TENURE_RUNTIME_H
#define TENURE_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#define TENURE_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* A counted reference to a token, value or group. It is opaque, and need not
 * be an address. */
typedef void *TenureHandle;

/* How many threads run tasks at once: TENURE_NUM_THREADS, or else the size of
 * the CPU affinity mask. */
TENURE_EXPORT int64_t tenureWorkerCount(void);

/* Calls body(context, i) for each i in [0, count), on the caller and on any
 * idle workers, and returns when all calls have. A call must not wait for
 * anything but a nested loop. */
TENURE_EXPORT void tenureParallelFor(int64_t count,
                                     void (*body)(void *context, int64_t index),
                                     void *context);

/* Waits until no task can run, prints the failures that nobody has looked at,
 * and stops the workers. Returns the exit status: 1 if it printed any, else 0.
 * The runtime starts again when next used. Not to be called from a task. */
TENURE_EXPORT int tenureFinish(void);

/* Fails `handle` as cancelled, unless it is ready. If a task produces it, the
 * task is destroyed at its current or next suspension, and the handle fails
 * only then; a task that never suspends again completes as usual. Takes no
 * reference: whoever was to complete the handle still has to. */
TENURE_EXPORT void tenureCancel(TenureHandle handle);

/* Whether `handle` has completed, well or not. Never blocks. */
TENURE_EXPORT bool tenureIsReady(TenureHandle handle);

typedef struct {
  const char *message;
  /* "file:line:column", or empty. */
  const char *location;
  bool cancelled;
} TenureFailure;

/* If `handle` has failed, fills in `failure` and returns true; that counts as
 * looking at it. The strings last as long as the handle. */
TENURE_EXPORT bool tenureGetFailure(TenureHandle handle,
                                    TenureFailure *failure);

/* Like mlirAsyncRuntimeSetTokenError, for a token or value, with a reason.
 * Copies the strings. */
TENURE_EXPORT void tenureSetFailure(TenureHandle handle, const char *location,
                                    const char *message);

/* Makes a blocking wait say on standard error what it is waiting for, once it
 * has lasted `milliseconds` and no task can run. 0, the default, is never. */
TENURE_EXPORT void tenureReportStalls(int64_t milliseconds);

/* How many handles, frames and other runtime objects exist. Exact only while
 * no task runs. */
TENURE_EXPORT int64_t tenureLiveObjectCount(void);

/* Replaces free() for the buffers that the runtime releases on behalf of
 * compiled code. Call it before that code runs. */
TENURE_EXPORT void tenureSetBufferFree(void (*function)(void *));

/* Prints "LOCATION: error: MESSAGE" and ends the process with status 1. */
TENURE_EXPORT __attribute__((noreturn)) void tenureFatal(const char *location,
                                                         const char *message);

/* MLIR's async ABI. Tokens and values start with two references and groups
 * with one. Making a token or value ready or failed drops one; nothing else
 * does but DropRef. Include MLIR's AsyncRuntime.h first to use its
 * declarations instead. */
#ifndef MLIR_EXECUTIONENGINE_ASYNCRUNTIME_H_
typedef void (*TenureResume)(void *coroutine);

TENURE_EXPORT void mlirAsyncRuntimeAddRef(TenureHandle handle, int64_t count);
TENURE_EXPORT void mlirAsyncRuntimeDropRef(TenureHandle handle, int64_t count);
TENURE_EXPORT TenureHandle mlirAsyncRuntimeCreateToken(void);
TENURE_EXPORT TenureHandle mlirAsyncRuntimeCreateValue(int64_t bytes);
TENURE_EXPORT TenureHandle mlirAsyncRuntimeCreateGroup(int64_t size);
TENURE_EXPORT int64_t mlirAsyncRuntimeAddTokenToGroup(TenureHandle member,
                                                      TenureHandle group);
TENURE_EXPORT void mlirAsyncRuntimeEmplaceToken(TenureHandle token);
TENURE_EXPORT void mlirAsyncRuntimeEmplaceValue(TenureHandle value);
TENURE_EXPORT void mlirAsyncRuntimeSetTokenError(TenureHandle token);
TENURE_EXPORT void mlirAsyncRuntimeSetValueError(TenureHandle value);
TENURE_EXPORT bool mlirAsyncRuntimeIsTokenError(TenureHandle token);
TENURE_EXPORT bool mlirAsyncRuntimeIsValueError(TenureHandle value);
TENURE_EXPORT bool mlirAsyncRuntimeIsGroupError(TenureHandle group);
TENURE_EXPORT void mlirAsyncRuntimeAwaitToken(TenureHandle token);
TENURE_EXPORT void mlirAsyncRuntimeAwaitValue(TenureHandle value);
TENURE_EXPORT void mlirAsyncRuntimeAwaitAllInGroup(TenureHandle group);
TENURE_EXPORT void *mlirAsyncRuntimeGetValueStorage(TenureHandle value);
TENURE_EXPORT void mlirAsyncRuntimeExecute(void *coroutine,
                                           TenureResume resume);
TENURE_EXPORT void mlirAsyncRuntimeAwaitTokenAndExecute(TenureHandle token,
                                                        void *coroutine,
                                                        TenureResume resume);
TENURE_EXPORT void mlirAsyncRuntimeAwaitValueAndExecute(TenureHandle value,
                                                        void *coroutine,
                                                        TenureResume resume);
TENURE_EXPORT void
mlirAsyncRuntimeAwaitAllInGroupAndExecute(TenureHandle group, void *coroutine,
                                          TenureResume resume);
TENURE_EXPORT int64_t mlirAsyncRuntimGetNumWorkerThreads(void);
TENURE_EXPORT void mlirAsyncRuntimePrintCurrentThreadId(void);
#endif

#ifdef __cplusplus
}
#endif

#endif /* TENURE_RUNTIME_H */
