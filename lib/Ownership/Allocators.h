// The kinds of allocation in a module, each with its own way to free.

#ifndef TENURE_OWNERSHIP_ALLOCATORS_H
#define TENURE_OWNERSHIP_ALLOCATORS_H

#include "Analysis/CallSummary.h"
#include "mlir/IR/Builders.h"

namespace tenure {

/// Two allocations are of one kind if the same ops free them.
class Allocators {
public:
  /// The ownership of a freshly allocated `buffer`.
  Ownership getOwnership(mlir::Value buffer);

  /// Frees `buffer`, which is the allocation itself if `isOriginal`. Where that
  /// cannot be done it warns instead.
  void buildFree(mlir::ImplicitLocOpBuilder &builder, unsigned allocator,
                 mlir::Value buffer, bool isOriginal) const;

private:
  /// The ops that free `buffer`, away from the program. They refer to the
  /// block's argument in its place.
  using Recipe = std::unique_ptr<mlir::Block>;
  static Recipe getRecipe(mlir::Value buffer);

  /// From kind 1 on. Kind 0 is freed by memref.dealloc, and the last possible
  /// kind stands for all that have no number of their own.
  std::vector<Recipe> recipes;
};

} // namespace tenure

#endif // TENURE_OWNERSHIP_ALLOCATORS_H
