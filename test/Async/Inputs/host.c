#include "tenure/Runtime.h"

#include <dlfcn.h>
#include <glob.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#define CALL(name) ((__typeof__(&(name)))dlsym(library, #name))

TenureHandle start(TenureHandle gate, int32_t x);

static sem_t progress;
void reached(void) { sem_post(&progress); }

/* A thread that has been joined may be listed for a moment longer. */
static size_t countThreads(void) {
  size_t count = 0;
  for (int tries = 0; tries < 200 && count != 1; ++tries) {
    glob_t threads;
    usleep(5000);
    glob("/proc/self/task/*", 0, NULL, &threads);
    count = threads.gl_pathc;
    globfree(&threads);
  }
  return count;
}

static TenureHandle runTask(void *library, bool cancel) {
  TenureHandle gate = CALL(mlirAsyncRuntimeCreateToken)();
  TenureHandle result = CALL(start)(gate, 6);
  sem_wait(&progress);
  if (cancel) {
    CALL(tenureCancel)(result);
    CALL(mlirAsyncRuntimeAwaitValue)(result);
  }
  CALL(mlirAsyncRuntimeEmplaceToken)(gate);
  CALL(mlirAsyncRuntimeAwaitValue)(result);
  return result;
}

int main(int argc, char **argv) {
  sem_init(&progress, 0, 0);
  for (int round = 0; round < 2; ++round) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    if (!library)
      return puts(dlerror()), 1;

    TenureHandle result = runTask(library, false);
    printf("result %d, ",
           *(int32_t *)CALL(mlirAsyncRuntimeGetValueStorage)(result));
    CALL(mlirAsyncRuntimeDropRef)(result, 1);

    TenureFailure failure = {0};
    result = runTask(library, true);
    CALL(tenureGetFailure)(result, &failure);
    printf("then cancelled %d, ", failure.cancelled);
    CALL(mlirAsyncRuntimeDropRef)(result, 1);
    CALL(tenureFinish)();
    printf("live objects %ld, ", CALL(tenureLiveObjectCount)());

    /* Unloading waits for tasks that nobody else does. */
    CALL(mlirAsyncRuntimeDropRef)(runTask(library, true), 1);
    dlclose(library);
    printf("threads after dlclose %zu\n", countThreads());
  }
}
