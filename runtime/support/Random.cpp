// Random numbers and sorting.

#include "MemRef.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <numeric>
#include <random>

using namespace tenure::support;

template <typename T>
static void sortFirst(uint64_t count, const Descriptor *descriptor) {
  T *first = MemRef{1, descriptor}.first<T>();
  std::sort(first, first + count);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void *rtsrand(uint64_t seed) {
  void *memory = std::malloc(sizeof(std::mt19937));
  return memory ? new (memory) std::mt19937(seed) : nullptr;
}

/// A number from 0 to `most`, both included.
uint64_t rtrand(void *generator, uint64_t most) {
  return std::uniform_int_distribution<uint64_t>(0, most)(
      *static_cast<std::mt19937 *>(generator));
}

void rtdrand(void *generator) { std::free(generator); }

/// Fills a 1-D memref with a random permutation of its indices.
void _mlir_ciface_shuffle(const Descriptor *descriptor, void *generator) {
  MemRef memref{1, descriptor};
  uint64_t *first = memref.first<uint64_t>(), *last = first + memref.size(0);
  std::iota(first, last, 0);
  std::shuffle(first, last, *static_cast<std::mt19937 *>(generator));
}

void _mlir_ciface_stdSortI64(uint64_t count, const Descriptor *memref) {
  sortFirst<int64_t>(count, memref);
}
void _mlir_ciface_stdSortF32(uint64_t count, const Descriptor *memref) {
  sortFirst<float>(count, memref);
}
void _mlir_ciface_stdSortF64(uint64_t count, const Descriptor *memref) {
  sortFirst<double>(count, memref);
}
}
// NOLINTEND(bugprone-reserved-identifier)
