// Shrinks temporaries to what one trip, or a few trips, of a loop use.

#ifndef TENURE_FUSION_CONTRACT_H
#define TENURE_FUSION_CONTRACT_H

#include "Fusion/Context.h"

namespace tenure::nest {

/// Makes each link of `context` local to the deepest loop whose trips use
/// separate parts of it, and folds it into a window if those of the next loop
/// use parts that slide.
void contractLinks(FusionContext &context);

} // namespace tenure::nest

#endif // TENURE_FUSION_CONTRACT_H
