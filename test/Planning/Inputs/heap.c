// Preload this to count a program's heap use. It spoils new and freed memory,
// and prints "heap: allocations=N peak=BYTES leaked=BYTES" on exit.

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own entry points.
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier)

static atomic_long allocations, live, peak;

static void *track(void *block, int fill) {
  if (!block)
    return block;
  long size = (long)malloc_usable_size(block);
  memset(block, fill, size);
  ++allocations;
  long now = live += size, seen = peak;
  while (now > seen && !atomic_compare_exchange_weak(&peak, &seen, now)) {
  }
  return block;
}

void *malloc(size_t size) { return track(__libc_malloc(size), 0xA5); }

void *calloc(size_t count, size_t size) {
  return track(__libc_calloc(count, size), 0);
}

void *aligned_alloc(size_t alignment, size_t size) {
  return track(__libc_memalign(alignment, size), 0xA5);
}

void free(void *block) {
  if (!block)
    return;
  size_t size = malloc_usable_size(block);
  memset(block, 0x5A, size);
  live -= (long)size;
  __libc_free(block);
}

__attribute__((constructor)) static void keepOutputOffTheHeap(void) {
  static char buffer[BUFSIZ];
  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
}

__attribute__((destructor)) static void report(void) {
  printf("heap: allocations=%ld peak=%ld leaked=%ld\n", (long)allocations,
         (long)peak, (long)live);
}
