#ifndef TENURE_CHECK_PASSES_H
#define TENURE_CHECK_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tenure {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tenure/Check/Passes.h.inc"

} // namespace tenure

#endif // TENURE_CHECK_PASSES_H
