// MLIR's memref descriptors, and the element types of its runner functions.

#ifndef TENURE_RUNTIME_SUPPORT_MEMREF_H
#define TENURE_RUNTIME_SUPPORT_MEMREF_H

#include <bit>
#include <cmath>
#include <cstdint>

namespace tenure::support {

/// The start of a descriptor. The sizes follow it, and then the strides.
struct Descriptor {
  void *allocated;
  void *aligned;
  int64_t offset;
};

/// An unranked memref.
struct MemRef {
  int64_t rank;
  const Descriptor *descriptor;

  int64_t size(int64_t dim) const {
    return reinterpret_cast<const int64_t *>(descriptor + 1)[dim];
  }
  int64_t stride(int64_t dim) const { return size(rank + dim); }

  /// The element whose indices are all zero.
  template <typename T>
  T *first() const {
    return static_cast<T *>(descriptor->aligned) + descriptor->offset;
  }
};

/// Calls `visit` with the offsets of each element in two memrefs of one shape.
template <typename Visit>
void forEachElement(MemRef first, MemRef second, const Visit &visit,
                    int64_t dim = 0, int64_t inFirst = 0,
                    int64_t inSecond = 0) {
  if (dim == first.rank)
    return visit(inFirst, inSecond);
  for (int64_t index = 0; index < first.size(dim); ++index)
    forEachElement(first, second, visit, dim + 1,
                   inFirst + index * first.stride(dim),
                   inSecond + index * second.stride(dim));
}

struct Half {
  uint16_t bits;

  explicit operator double() const {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent == 0
                           ? std::ldexp(fraction, -24)
                           : std::ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
  }
};

struct BrainFloat {
  uint16_t bits;

  explicit operator double() const {
    return std::bit_cast<float>(uint32_t(bits) << 16);
  }
};

template <typename T>
struct Complex {
  T real, imaginary;
};

} // namespace tenure::support

/// Calls X with the suffix and the C++ type of each element type.
#define TENURE_ELEMENT_TYPES(X)                                                \
  X(I8, int8_t)                                                                \
  X(I16, int16_t)                                                              \
  X(I32, int32_t)                                                              \
  X(I64, int64_t)                                                              \
  X(Ind, uint64_t)                                                             \
  X(F16, Half)                                                                 \
  X(BF16, BrainFloat)                                                          \
  X(F32, float)                                                                \
  X(F64, double)                                                               \
  X(C32, Complex<float>)                                                       \
  X(C64, Complex<double>)

#endif // TENURE_RUNTIME_SUPPORT_MEMREF_H
