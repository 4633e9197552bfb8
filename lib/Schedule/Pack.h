// Packing: what many tiles of a contraction read is computed once, into a panel
// that they walk in order.

#ifndef TENURE_SCHEDULE_PACK_H
#define TENURE_SCHEDULE_PACK_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Moves to new arrays, local to `owner`, what its inner loops compute that
/// varies with `along` and with some other of them, but with none of `sharing`.
/// Returns the nests that fill the arrays, which have to go first in `owner`.
std::vector<Node> packPanels(Model &model, Loop &owner, VarId along,
                             ArrayRef<VarId> sharing);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_PACK_H
