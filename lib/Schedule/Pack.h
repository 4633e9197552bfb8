// Packing: what all rows of a contraction read for one tile of columns is
// computed once, into a contiguous panel.

#ifndef TENURE_SCHEDULE_PACK_H
#define TENURE_SCHEDULE_PACK_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Packs what the loops `rowVars` inside the vector loop `columns` share. The
/// panels are local to `columns`, so each has an instance for every lane.
/// Returns whether there was something to pack.
bool packPanels(Model &model, Loop &columns, ArrayRef<VarId> rowVars);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_PACK_H
