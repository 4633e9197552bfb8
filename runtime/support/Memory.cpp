#include <cstdint>
#include <cstdlib>

extern "C" {
void *mlirAlloc(uint64_t size) { return std::malloc(size); }
void *mlirAlignedAlloc(uint64_t alignment, uint64_t size) {
  return std::aligned_alloc(alignment, size);
}
void mlirFree(void *memory) { std::free(memory); }
void mlirAlignedFree(void *memory) { std::free(memory); }
}
