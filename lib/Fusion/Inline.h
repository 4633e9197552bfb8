// The first form of fusion: a load is replaced by the computation that
// produced the element, and the temporary goes.

#ifndef TENURE_FUSION_INLINE_H
#define TENURE_FUSION_INLINE_H

#include "Fusion/Context.h"

namespace tenure::nest {

/// A temporary that can be computed wherever it is read.
struct InlineCandidate {
  /// The one store that fills it, with the path from the producer's node.
  Site store;
  /// The loads of it, with paths from the producer's siblings.
  SmallVector<Site, 0> loads;
};

/// Inlines each producer for which that is legal and `accept` agrees.
bool inlineProducers(Model &model,
                     llvm::function_ref<bool(const InlineCandidate &)> accept);

/// Whether inlining pays. Reports the decision.
bool weighInlining(FusionContext &context, const InlineCandidate &candidate);

} // namespace tenure::nest

#endif // TENURE_FUSION_INLINE_H
