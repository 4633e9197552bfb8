// Which buffers share an arena. An arena holds its full size for its whole
// life, so it is split where its idle part would raise the peak.

#ifndef TENURE_PLANNING_GROUPING_H
#define TENURE_PLANNING_GROUPING_H

#include "Planning/Packing.h"

namespace tenure {

/// A buffer that could live in an arena.
struct Request {
  Tenant tenant;
  /// The earliest time at which its size can be computed.
  unsigned ready;
};

struct ArenaPlan {
  /// Indices of two or more requests, and their tenants.
  llvm::SmallVector<unsigned> members;
  llvm::SmallVector<Tenant> tenants;
  Span life;
  ArenaLayout layout;
};

/// Groups `requests`, sorted by their start, into as few arenas as keep the
/// peak of `profile`, which includes them. No arena lives across one of the
/// sorted `barriers`. A request that is in no arena keeps its own allocation.
std::vector<ArenaPlan> planArenas(llvm::ArrayRef<Request> requests,
                                  const Profile &profile,
                                  llvm::ArrayRef<unsigned> barriers);

} // namespace tenure

#endif // TENURE_PLANNING_GROUPING_H
