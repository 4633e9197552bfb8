// From IR to models.

#ifndef TENURE_POLYHEDRAL_READ_H
#define TENURE_POLYHEDRAL_READ_H

#include "Polyhedral/Model.h"

namespace tenure::nest {

struct ReadOptions {
  /// A loop may free what it allocated; the place of that free is forgotten.
  bool absorbFrees = false;
  /// Loads and stores of scalar temporaries count as nests.
  bool absorbScalars = false;
  /// A loop may hold ops that are not understood, such as calls.
  bool allowOpaque = false;
};

/// Calls `visit` with a model of each block under `root` that has a nest, inner
/// blocks first. A nest is an affine, scf or linalg loop, or a copy, whose
/// bounds are affine. The blocks of any other loop get models of their own,
/// and the loop goes to `visitOtherLoop`.
void forEachModel(
    mlir::Operation *root, ReadOptions options,
    llvm::function_ref<void(Model &)> visit,
    llvm::function_ref<void(mlir::Operation *)> visitOtherLoop = {});

/// Whether `op` is of a kind that can be a nest.
bool isNestKind(mlir::Operation *op);

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_READ_H
