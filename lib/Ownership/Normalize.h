// Rewrites the few constructs that ownership cannot follow into ones it can.

#ifndef TENURE_OWNERSHIP_NORMALIZE_H
#define TENURE_OWNERSHIP_NORMALIZE_H

#include "mlir/IR/Operation.h"

namespace tenure {

/// Erases unreachable blocks, expands bufferization.dealloc, makes reductions
/// over buffers sequential, and spells out bulk writes to buffers of buffers as
/// loads and stores. Returns whether two views of one allocation may have
/// different aligned pointers.
bool normalizeForOwnership(mlir::Operation *module);

} // namespace tenure

#endif // TENURE_OWNERSHIP_NORMALIZE_H
