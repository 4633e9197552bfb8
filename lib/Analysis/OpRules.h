// The ownership rule of any op that is neither control flow nor a call.

#ifndef TENURE_ANALYSIS_OPRULES_H
#define TENURE_ANALYSIS_OPRULES_H

#include "tenure/Dialect/OwnershipInterface.h"

namespace tenure {

/// Asks the op's own interface, or else its effects and views. A result of
/// unknown origin may alias every operand. Memory on the stack, and memory
/// marked for manual deallocation, does not count as allocated.
OwnershipRule getOwnershipRule(mlir::Operation *op);

bool isManuallyDeallocated(mlir::Operation *op);

/// The async value that `buffer` was unwrapped from, or null.
mlir::Value getPayloadSource(mlir::Value buffer);

/// The use of the async value `handle` that unwraps it, if no other use can.
mlir::OpOperand *getSoleReader(mlir::Value handle);

} // namespace tenure

#endif // TENURE_ANALYSIS_OPRULES_H
