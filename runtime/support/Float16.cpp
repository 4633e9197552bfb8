// LLVM calls these to round to bf16. libgcc has them only from GCC 13 on.

#include <bit>
#include <cmath>
#include <cstdint>

/// A bf16 travels in the low bits of a floating-point register.
static float roundToBrainFloat(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  uint32_t rounded =
      std::isnan(value) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
  return std::bit_cast<float>(rounded >> 16);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" float __truncsfbf2(float value) { return roundToBrainFloat(value); }

extern "C" float __truncdfbf2(double value) {
  // Rounding to odd first keeps the two roundings from adding up.
  auto narrow = static_cast<float>(value);
  auto bits = std::bit_cast<uint32_t>(narrow);
  if (narrow != value && !std::isnan(value))
    bits = (bits - (std::fabs(narrow) > std::fabs(value))) | 1;
  return roundToBrainFloat(std::bit_cast<float>(bits));
}
// NOLINTEND(bugprone-reserved-identifier)
