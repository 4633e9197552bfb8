// Prints memrefs in the format of MLIR's runner library, which tests match.

#include "MemRef.h"

#include <cinttypes>
#include <cstdio>
#include <initializer_list>
#include <type_traits>

using namespace tenure::support;

template <typename T>
static void printElement(T value) {
  if constexpr (std::is_same_v<T, int8_t>)
    std::putchar(value);
  else if constexpr (std::is_same_v<T, uint64_t>)
    std::printf("%" PRIu64, value);
  else if constexpr (std::is_integral_v<T>)
    std::printf("%" PRId64, int64_t(value));
  else
    std::printf("%g", double(value));
}

template <typename T>
static void printElement(Complex<T> value) {
  std::printf("(%g,%g)", value.real, value.imaginary);
}

template <typename T>
static void printDimension(MemRef memref, int64_t dim, const T *first) {
  if (dim == memref.rank)
    return printElement(*first);
  std::putchar('[');
  for (int64_t index = 0; index < memref.size(dim); ++index) {
    if (index > 0)
      std::printf(dim + 1 < memref.rank ? ", \n%*s" : ", %*s", int(dim + 1),
                  "");
    printDimension(memref, dim + 1, first + index * memref.stride(dim));
  }
  std::putchar(']');
}

static void printShape(const char *kind, MemRef memref) {
  std::printf("%s base@ = %#" PRIxPTR " rank = %" PRId64 " offset = %" PRId64,
              kind, reinterpret_cast<uintptr_t>(memref.descriptor->aligned),
              memref.rank, memref.descriptor->offset);
  for (bool strides : {false, true}) {
    std::printf(" %s = [", strides ? "strides" : "sizes");
    for (int64_t dim = 0; dim < memref.rank; ++dim)
      std::printf("%s%" PRId64, dim ? ", " : "",
                  strides ? memref.stride(dim) : memref.size(dim));
    std::putchar(']');
  }
}

template <typename T>
static void printMemRef(const char *kind, MemRef memref) {
  flockfile(stdout);
  printShape(kind, memref);
  std::printf(" data = \n%s", memref.rank ? "" : "[");
  printDimension(memref, 0, memref.first<T>());
  std::puts(memref.rank ? "" : "]");
  std::fflush(stdout);
  funlockfile(stdout);
}

#define TENURE_PRINT_RANKED(RANK, SUFFIX, TYPE)                                \
  void _mlir_ciface_printMemref##RANK##d##SUFFIX(const Descriptor *memref) {   \
    printMemRef<TYPE>("Memref", {RANK, memref});                               \
  }

#define TENURE_PRINT(SUFFIX, TYPE)                                             \
  void printMemref##SUFFIX(int64_t rank, const Descriptor *descriptor) {       \
    printMemRef<TYPE>("Unranked Memref", {rank, descriptor});                  \
  }                                                                            \
  void _mlir_ciface_printMemref##SUFFIX(const MemRef *memref) {                \
    printMemref##SUFFIX(memref->rank, memref->descriptor);                     \
  }                                                                            \
  void _mlir_ciface_printMemrefShape##SUFFIX(const MemRef *memref) {           \
    printShape("Unranked Memref", *memref);                                    \
    std::putchar('\n');                                                        \
  }                                                                            \
  TENURE_PRINT_RANKED(1, SUFFIX, TYPE)

extern "C" {
TENURE_ELEMENT_TYPES(TENURE_PRINT)
TENURE_PRINT_RANKED(0, F32, float)
TENURE_PRINT_RANKED(2, F32, float)
TENURE_PRINT_RANKED(3, F32, float)
TENURE_PRINT_RANKED(4, F32, float)
}
