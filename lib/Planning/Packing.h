// Offsets in an arena, from sizes and lifetimes alone.

#ifndef TENURE_PLANNING_PACKING_H
#define TENURE_PLANNING_PACKING_H

#include "Planning/Profile.h"

#include <vector>

namespace tenure {

/// For each buffer, those that it must not overlap. Edges go both ways.
using ConflictGraph = std::vector<llvm::SmallVector<unsigned, 4>>;

struct ArenaLayout {
  /// Sums of other buffers' sizes, so as aligned as all the sizes are.
  std::vector<uint64_t> offsets;
  uint64_t bytes = 0;
};

/// Assigns offsets so that conflicting buffers never overlap. The search has a
/// fixed budget, and ends early once it is within 1% of `lowerBound`.
ArenaLayout packArena(llvm::ArrayRef<uint64_t> sizes,
                      const ConflictGraph &conflicts, uint64_t lowerBound);

/// Packs buffers that conflict when their lives meet. Takes near-linear time
/// even when the conflict graph would be dense.
ArenaLayout packArena(llvm::ArrayRef<Tenant> buffers);

/// The most bytes that are live at once. No layout is smaller.
uint64_t getLowerBound(llvm::ArrayRef<Tenant> buffers);

/// A buffer, and those that lie directly beneath it at some time in its life.
struct Stacked {
  unsigned buffer;
  llvm::SmallVector<unsigned, 2> beneath;
};

/// Turns a layout into an order, lowest buffer first. Starting each buffer at
/// the highest end of those beneath it is safe for any sizes, so a layout for
/// estimated sizes serves for sizes that are known only at run time.
std::vector<Stacked> getStacking(llvm::ArrayRef<Tenant> buffers,
                                 const ArenaLayout &layout);

} // namespace tenure

#endif // TENURE_PLANNING_PACKING_H
