// Preload this to count the buffers that an executable allocates. On exit it
// prints "buffers: allocated=N peak=N live=N", and "peak bytes: N" on standard
// error. New memory is filled with the byte $BUFFER_FILL. Freed memory is
// spoilt and never reused, and a bad free aborts. The runtime allocates through
// posix_memalign, so its objects do not count, and nor do those of libc.

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own entry points.
void __libc_free(void *block);
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

enum { Alignment = 64, LiveMark = 0x4c495645 };

struct Header {
  size_t size;
  atomic_int mark;
};

struct Gauge {
  atomic_long live, peak;
};

static const size_t arenaBytes = (size_t)4 << 30;
static char *arena;
static int fill = 0xA5;
static atomic_size_t used;
static atomic_long allocated;
static struct Gauge buffers, bytes;

static void change(struct Gauge *gauge, long amount) {
  long now = gauge->live += amount;
  for (long most = gauge->peak; most < now;)
    atomic_compare_exchange_weak(&gauge->peak, &most, now);
}

static struct Header *headerOf(char *block) {
  return (struct Header *)(block - Alignment);
}

// Code follows the program headers closely, and libraries are far away.
static int isInExecutable(const void *code) {
  return (size_t)code - getauxval(AT_PHDR) < (size_t)1 << 30;
}

static void *allocate(size_t size, int content) {
  if (size > arenaBytes)
    return NULL;
  size_t length = (size / Alignment + 2) * Alignment;
  size_t start = atomic_fetch_add(&used, length);
  if (start + length > arenaBytes)
    return NULL;
  char *block = arena + start + Alignment;
  headerOf(block)->size = size;
  headerOf(block)->mark = LiveMark;
  ++allocated;
  change(&buffers, 1);
  change(&bytes, (long)size);
  return memset(block, content, size);
}

void *malloc(size_t size) {
  return isInExecutable(__builtin_return_address(0)) ? allocate(size, fill)
                                                     : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
  return isInExecutable(__builtin_return_address(0))
             ? allocate(count * size, 0)
             : __libc_calloc(count, size);
}

void free(void *pointer) {
  char *block = pointer;
  if (!arena || block < arena || block >= arena + arenaBytes) {
    __libc_free(pointer);
    return;
  }
  if (atomic_exchange(&headerOf(block)->mark, 0) != LiveMark) {
    fputs("free of something that is not a live buffer\n", stderr);
    abort();
  }
  memset(block, 0xDD, headerOf(block)->size);
  change(&buffers, -1);
  change(&bytes, -(long)headerOf(block)->size);
}

__attribute__((constructor)) static void start(void) {
  arena = mmap(NULL, arenaBytes, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED)
    abort();
  const char *chosen = getenv("BUFFER_FILL");
  if (chosen)
    fill = (int)strtol(chosen, NULL, 0);
}

__attribute__((destructor)) static void finish(void) {
  printf("buffers: allocated=%ld peak=%ld live=%ld\n", (long)allocated,
         (long)buffers.peak, (long)buffers.live);
  fflush(stdout);
  fprintf(stderr, "peak bytes: %ld\n", (long)bytes.peak);
}
