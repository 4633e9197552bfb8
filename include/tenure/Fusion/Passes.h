#ifndef TENURE_FUSION_PASSES_H
#define TENURE_FUSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tenure {

enum class FusionMode { Greedy, Producer, Sibling };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tenure/Fusion/Passes.h.inc"

} // namespace tenure

#endif // TENURE_FUSION_PASSES_H
