// What a caller needs to know about the buffers that it passes and gets back.

#ifndef TENURE_ANALYSIS_CALLSUMMARY_H
#define TENURE_ANALYSIS_CALLSUMMARY_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"

#include <optional>
#include <utility>

namespace tenure {

/// The lattice of ownership: the set of states that a value may be in. It is
/// unowned, or owned and from one of the allocators. The empty set is "not yet
/// known", one state is a constant, and several need flags at run time.
class Ownership {
public:
  static constexpr unsigned maxAllocators = 62;

  static Ownership unowned() { return Ownership(unownedBit); }
  /// Allocator 0 is that of memref.alloc.
  static Ownership owned(unsigned allocator = 0) {
    return Ownership(uint64_t(1) << allocator);
  }
  Ownership() = default;

  /// Returns whether this grew.
  bool join(Ownership other) {
    uint64_t before = std::exchange(bits, bits | other.bits);
    return before != bits;
  }
  /// The same, for a value that may be a view of the buffer to free.
  Ownership asView() const {
    return Ownership(mayOwn() ? bits | viewBit : bits);
  }

  bool mayOwn() const { return bits & (viewBit - 1); }
  bool mayBeView() const { return bits & viewBit; }
  bool needsFlags() const { return llvm::popcount(bits & ~viewBit) > 1; }
  llvm::SmallVector<unsigned, 2> getAllocators() const {
    llvm::SmallVector<unsigned, 2> allocators;
    for (uint64_t rest = bits & (viewBit - 1); rest; rest &= rest - 1)
      allocators.push_back(llvm::countr_zero(rest));
    return allocators;
  }
  bool operator==(const Ownership &) const = default;

private:
  static constexpr uint64_t viewBit = uint64_t(1) << maxAllocators;
  static constexpr uint64_t unownedBit = viewBit << 1;
  explicit Ownership(uint64_t bits) : bits(bits) {}

  uint64_t bits = 0;
};

/// Starts as "borrows everything, returns nothing", and only grows.
struct CallSummary {
  enum class Freed { Never, Sometimes, Always };

  /// What becomes of the raw address of a parameter.
  enum class Exposure { None, Used, Returned };

  struct Parameter {
    Freed freed = Freed::Never;
    Exposure exposure = Exposure::None;
    /// Tasks use it until all these results are ready.
    llvm::SmallVector<unsigned, 0> untilResults;
    bool operator==(const Parameter &) const = default;
  };

  struct Result {
    Ownership ownership;
    /// The parameter in whose allocation it always lies.
    std::optional<unsigned> viewOf;
    /// The parameters in whose allocations it may lie.
    llvm::SmallVector<unsigned, 0> aliases;
    /// The other results that may lie in the allocation that it owns.
    llvm::SmallVector<unsigned, 0> siblings;
    bool operator==(const Result &) const = default;
  };

  llvm::SmallVector<Parameter, 2> parameters;
  /// For an async.func, these are the payloads of its values.
  llvm::SmallVector<Result, 1> results;
  bool operator==(const CallSummary &) const = default;
};

} // namespace tenure

#endif // TENURE_ANALYSIS_CALLSUMMARY_H
