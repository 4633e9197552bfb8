// Compares two memrefs. Returns the number of elements that differ, or -1 if
// the shapes do.

#include "MemRef.h"

#include <cinttypes>
#include <cstdio>
#include <type_traits>

using namespace tenure::support;

template <typename T>
static bool agree(T actual, T expected) {
  if constexpr (std::is_floating_point_v<T>) {
    T tolerance = std::is_same_v<T, float> ? 1e-6 : 1e-12;
    return std::isfinite(expected) &&
           std::abs(actual - expected) <= tolerance * std::abs(expected);
  } else if constexpr (std::is_integral_v<T>) {
    return actual == expected;
  } else {
    return double(actual) == double(expected);
  }
}

template <typename T>
static bool agree(Complex<T> actual, Complex<T> expected) {
  return actual.real == expected.real && actual.imaginary == expected.imaginary;
}

template <typename T>
static int64_t countDifferences(MemRef actual, MemRef expected) {
  if (actual.rank != expected.rank)
    return -1;
  for (int64_t dim = 0; dim < actual.rank; ++dim)
    if (actual.size(dim) != expected.size(dim))
      return -1;
  constexpr int64_t mostMessages = 10;
  int64_t count = 0;
  forEachElement(actual, expected, [&](int64_t inActual, int64_t inExpected) {
    if (!agree(actual.first<T>()[inActual], expected.first<T>()[inExpected]) &&
        count++ < mostMessages)
      std::fprintf(stderr, "the memrefs differ at offset %" PRId64 "\n",
                   inActual);
  });
  return count;
}

#define TENURE_VERIFY(SUFFIX, TYPE)                                            \
  int64_t verifyMemRef##SUFFIX(int64_t rank, const Descriptor *actual,         \
                               const Descriptor *expected) {                   \
    return countDifferences<TYPE>({rank, actual}, {rank, expected});           \
  }                                                                            \
  int64_t _mlir_ciface_verifyMemRef##SUFFIX(const MemRef *actual,              \
                                            const MemRef *expected) {          \
    return countDifferences<TYPE>(*actual, *expected);                         \
  }

extern "C" {
TENURE_ELEMENT_TYPES(TENURE_VERIFY)
}
