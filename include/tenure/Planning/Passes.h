#ifndef TENURE_PLANNING_PASSES_H
#define TENURE_PLANNING_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tenure {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tenure/Planning/Passes.h.inc"

} // namespace tenure

#endif // TENURE_PLANNING_PASSES_H
