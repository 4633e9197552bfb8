#include "Pool.h"

#include "tenure/Runtime.h"

#include <cstring>
#include <new>
#include <utility>

// The sanitizers' libraries define these.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" __attribute__((weak)) void __asan_init();
extern "C" __attribute__((weak)) void __tsan_init();
extern "C" __attribute__((weak)) void __lsan_do_leak_check();
// NOLINTEND(bugprone-reserved-identifier)

namespace tenure::runtime {
namespace {
using Block = BlockCache::Block;

Mutex poolMutex;
Block *fullBatches[BlockCache::largestClass + 1];
/// Each slab is a cache line for this list, then one batch of blocks.
Block *slabs;

void (*bufferFree)(void *) = std::free;
} // namespace

static bool isMemoryChecked() {
  const char *preloaded = std::getenv("LD_PRELOAD");
  return __asan_init || __tsan_init || __lsan_do_leak_check ||
         (preloaded && std::strstr(preloaded, "vgpreload"));
}

void *allocateOrDie(size_t bytes, size_t alignment) {
  void *memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes))
    tenureFatal("", "out of memory");
  return memory;
}

void freeBuffer(void *memory) {
  if (memory)
    bufferFree(memory);
}

BlockCache::BlockCache()
    : pooledBytes(isMemoryChecked() ? 0 : largestClass * cacheLine) {}

void BlockCache::refill(SizeClass sizeClass) {
  List &list = lists[sizeClass];
  list.length = batchLength;
  list.first = std::exchange(list.spare, nullptr);
  if (list.first)
    return;

  Guard guard(poolMutex);
  if (Block *batch = fullBatches[sizeClass]) {
    fullBatches[sizeClass] = batch->nextBatch;
    list.first = batch;
    return;
  }
  size_t bytes = sizeClass * cacheLine;
  auto *slab = static_cast<char *>(
      allocateOrDie(cacheLine + batchLength * bytes, cacheLine));
  slabs = new (slab) Block{slabs, nullptr};
  for (int i = batchLength - 1; i >= 0; --i)
    list.first = new (slab + cacheLine + i * bytes) Block{list.first, nullptr};
}

void BlockCache::setBatchAside(SizeClass sizeClass) {
  List &list = lists[sizeClass];
  if (list.spare) {
    Guard guard(poolMutex);
    list.spare->nextBatch = std::exchange(fullBatches[sizeClass], list.spare);
  }
  list.spare = std::exchange(list.first, nullptr);
  list.length = 0;
}

void BlockCache::releasePool() {
  Guard guard(poolMutex);
  while (slabs)
    std::free(std::exchange(slabs, slabs->next));
  for (Block *&batch : fullBatches)
    batch = nullptr;
}

void BlockCache::resetPoolLock() { new (&poolMutex) Mutex; }

} // namespace tenure::runtime

void tenureSetBufferFree(void (*function)(void *)) {
  tenure::runtime::bufferFree = function;
}
