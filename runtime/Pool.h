// Memory for handles and frames: per-thread lists of blocks in a few sizes,
// which pass between threads in batches. Under a sanitizer or valgrind every
// block is an allocation of its own, so that no fault is hidden.

#ifndef TENURE_RUNTIME_POOL_H
#define TENURE_RUNTIME_POOL_H

#include "Sync.h"

#include <cstddef>
#include <cstdlib>

namespace tenure::runtime {

/// Memory for free(). Ends the process if there is none.
void *allocateOrDie(size_t bytes, size_t alignment = alignof(max_align_t));

/// Frees memory that compiled code allocated, if it is not null.
void freeBuffer(void *memory);

/// One thread's share of the pool. Any thread's cache may take a block back.
class BlockCache {
public:
  /// A block's size in cache lines, or `unpooled`.
  using SizeClass = uint8_t;
  static constexpr SizeClass unpooled = 0;
  static constexpr SizeClass largestClass = 16;

  BlockCache();

  SizeClass classify(size_t bytes) const {
    return bytes <= pooledBytes ? (bytes + cacheLine - 1) / cacheLine
                                : unpooled;
  }

  /// Returns memory that starts on a cache line.
  void *allocate(size_t bytes) {
    live.add(1);
    SizeClass sizeClass = classify(bytes);
    if (sizeClass == unpooled) [[unlikely]]
      return allocateOrDie(bytes, cacheLine);
    List &list = lists[sizeClass];
    if (!list.first) [[unlikely]]
      refill(sizeClass);
    Block *block = list.first;
    list.first = block->next;
    --list.length;
    return block;
  }

  void deallocate(void *memory, SizeClass sizeClass) {
    live.add(-1);
    if (sizeClass == unpooled) [[unlikely]]
      return std::free(memory);
    List &list = lists[sizeClass];
    if (list.length == batchLength) [[unlikely]]
      setBatchAside(sizeClass);
    auto *block = static_cast<Block *>(memory);
    block->next = list.first;
    list.first = block;
    ++list.length;
  }

  /// Blocks allocated here less blocks returned here.
  int64_t getLiveCount() const { return live.get(); }

  /// Frees all pooled memory. No block or cache may be used afterwards.
  static void releasePool();
  /// In the child of a fork: forgets what other threads were doing.
  static void resetPoolLock();

  struct Block {
    Block *next;
    Block *nextBatch;
  };

private:
  static constexpr int batchLength = 64;

  struct List {
    Block *first = nullptr;
    int length = 0;
    /// A full batch, so that use around the limit takes no lock.
    Block *spare = nullptr;
  };

  void refill(SizeClass sizeClass);
  void setBatchAside(SizeClass sizeClass);

  size_t pooledBytes;
  Tally live;
  List lists[largestClass + 1];
};

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_POOL_H
