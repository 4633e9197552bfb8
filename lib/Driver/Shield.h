#ifndef TENURE_DRIVER_SHIELD_H
#define TENURE_DRIVER_SHIELD_H

#include "mlir/Pass/Pass.h"

namespace tenure {

/// Stock's canonicalizer, without the patterns that change a program's meaning.
std::unique_ptr<mlir::Pass> createExactCanonicalizerPass();

} // namespace tenure

#endif // TENURE_DRIVER_SHIELD_H
