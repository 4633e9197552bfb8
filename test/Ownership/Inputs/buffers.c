// Preload this to count the buffers that generated code allocates. On exit it
// prints "buffers: allocated=N peak=N live=N". Memory is never reused and is
// spoilt when freed, and a bad free aborts. The runtime allocates through
// posix_memalign, so its objects do not count, and nor do those of libc.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own entry points.
void __libc_free(void *block);
void *__libc_malloc(size_t size);
// NOLINTEND(bugprone-reserved-identifier)

enum { Alignment = 64, LiveMark = 0x4c495645 };

struct Header {
  size_t size;
  atomic_int mark;
};

static _Alignas(Alignment) char arena[1 << 28];
static atomic_size_t used;
static atomic_long allocated, live, peak;

static struct Header *headerOf(char *block) {
  return (struct Header *)(block - Alignment);
}

static int isInExecutable(const void *code) {
  Dl_info caller, executable;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return dladdr((void *)getauxval(AT_PHDR), &executable) &&
         dladdr(code, &caller) && caller.dli_fbase == executable.dli_fbase;
}

void *malloc(size_t size) {
  if (!isInExecutable(__builtin_return_address(0)))
    return __libc_malloc(size);
  size_t length = (size / Alignment + 2) * Alignment;
  size_t start = atomic_fetch_add(&used, length);
  if (start + length > sizeof arena)
    return NULL;
  char *block = arena + start + Alignment;
  headerOf(block)->size = size;
  headerOf(block)->mark = LiveMark;
  ++allocated;
  long count = ++live;
  for (long most = peak; most < count;)
    atomic_compare_exchange_weak(&peak, &most, count);
  return block;
}

void free(void *pointer) {
  char *block = pointer;
  if (block < arena || block >= arena + sizeof arena) {
    __libc_free(pointer);
    return;
  }
  if (atomic_exchange(&headerOf(block)->mark, 0) != LiveMark) {
    fputs("free of something that is not a live buffer\n", stderr);
    abort();
  }
  memset(block, 0xDD, headerOf(block)->size);
  --live;
}

__attribute__((constructor)) static void start(void) {
  static char pending[BUFSIZ];
  setvbuf(stdout, pending, _IOFBF, sizeof pending);
}

__attribute__((destructor)) static void finish(void) {
  printf("buffers: allocated=%ld peak=%ld live=%ld\n", (long)allocated,
         (long)peak, (long)live);
}
