// The buffers of a block that could be given other memory.

#ifndef TENURE_PLANNING_TEMPORARIES_H
#define TENURE_PLANNING_TEMPORARIES_H

#include "Planning/Timeline.h"

namespace tenure {

struct Temporary {
  mlir::memref::AllocOp alloc;
  BufferUses uses;
  /// From the first access to the last.
  Span life;
  /// Whether all accesses are seen, and all uses are in the block.
  bool isLocal;
};

/// Sorted by their first access.
std::vector<Temporary> getTemporaries(const Timeline &timeline,
                                      const CallFacts &calls);

} // namespace tenure

#endif // TENURE_PLANNING_TEMPORARIES_H
