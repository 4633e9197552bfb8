// The kinds of allocation in a module, each with its own way to free.

#ifndef TENURE_OWNERSHIP_ALLOCATORS_H
#define TENURE_OWNERSHIP_ALLOCATORS_H

#include "Analysis/CallSummary.h"
#include "mlir/IR/Builders.h"

namespace tenure {

class Allocators {
public:
  /// The ownership of a freshly allocated `buffer`. With too many kinds of
  /// allocator it is unowned, and there is a warning.
  Ownership getOwnership(mlir::Value buffer);

  void buildFree(mlir::ImplicitLocOpBuilder &builder, unsigned allocator,
                 mlir::Value buffer) const;

private:
  /// One op of each kind. The first kind is freed by memref.dealloc.
  llvm::SmallVector<mlir::Operation *> examples{nullptr};
};

} // namespace tenure

#endif // TENURE_OWNERSHIP_ALLOCATORS_H
