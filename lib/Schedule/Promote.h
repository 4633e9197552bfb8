#ifndef TENURE_SCHEDULE_PROMOTE_H
#define TENURE_SCHEDULE_PROMOTE_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Keeps in a register each element that a loop updates in every trip, or reads
/// at a cost, as far out as its subscripts stay the same.
void promoteToRegisters(Model &model, Fragment &fragment,
                        llvm::function_ref<bool(const Access &)> isCostlyLoad);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_PROMOTE_H
