#ifndef TENURE_SCHEDULE_DECLAREDLOOPS_H
#define TENURE_SCHEDULE_DECLAREDLOOPS_H

#include "mlir/IR/Operation.h"

namespace tenure {

/// Runs on threads the outermost `scf.parallel`, `scf.forall` and
/// `affine.parallel` loops under `function` that are no nests, because they
/// hold calls or other control flow. A loop stays serial if the order of its
/// trips could show: if it reduces, prints, asserts or uses atomics.
void threadDeclaredLoops(mlir::Operation *function, unsigned threads);

} // namespace tenure

#endif // TENURE_SCHEDULE_DECLAREDLOOPS_H
