// Heap use over time. Time is the position of an op in its block.

#ifndef TENURE_PLANNING_PROFILE_H
#define TENURE_PLANNING_PROFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace tenure {

/// From one time to another, both included.
struct Span {
  unsigned first, last;

  void include(Span other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

/// Memory that is in use for a while.
struct Tenant {
  Span life;
  uint64_t bytes;
  /// The part of `bytes` that is no guess.
  uint64_t knownBytes = 0;
};

/// Heap use at one time.
struct Load {
  uint64_t bytes = 0;
  /// Any amount may be in use on top of `bytes`.
  bool unbounded = false;
  /// The part of `bytes` that is no guess.
  uint64_t knownBytes = 0;

  bool isNone() const { return !bytes && !unbounded; }
  void raiseTo(Load other) {
    bytes = std::max(bytes, other.bytes);
    unbounded |= other.unbounded;
    knownBytes = std::max(knownBytes, other.knownBytes);
  }
};

/// The heap use of a block that frees each buffer after its last use. It is the
/// yardstick for every rewrite that keeps memory for longer.
class Profile {
public:
  /// `unbounded` lists the times at which the heap use is not known.
  Profile(unsigned length, llvm::ArrayRef<Tenant> tenants,
          llvm::ArrayRef<unsigned> unbounded);

  unsigned getLength() const { return loads.size(); }
  Load operator[](unsigned time) const { return loads[time]; }
  Load getPeak() const { return peak; }

  /// The bytes by which planning may raise the peak.
  uint64_t getTolerance() const { return getTolerance(peak.bytes); }

  /// Whether a tenant comes or goes at `time`.
  bool changesAt(unsigned time) const { return changes[time]; }

  /// Appends a time that stands for the rest of a loop, outside this block.
  void append(Load load);

  /// Keeps `kept` for longer: from `begin` up to but without `end`, wrapping
  /// round as a loop does. Does nothing if that would raise the peak, whether
  /// the dynamic sizes are as guessed or turn out to be small.
  [[nodiscard]] bool tryToKeep(unsigned begin, unsigned end, Load kept);

private:
  static uint64_t getTolerance(uint64_t peak) { return peak / 16 + (16 << 10); }

  std::vector<Load> loads;
  std::vector<bool> changes;
  Load peak;
  uint64_t keptAtUnbounded = 0;
};

/// The bytes that `tenants` use at each time of `period`, which covers them.
std::vector<uint64_t> sumTenants(Span period, llvm::ArrayRef<Tenant> tenants,
                                 uint64_t Tenant::*measure = &Tenant::bytes);

} // namespace tenure

#endif // TENURE_PLANNING_PROFILE_H
