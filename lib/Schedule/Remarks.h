// Tells the user how each loop runs, and what would make it faster.

#ifndef TENURE_SCHEDULE_REMARKS_H
#define TENURE_SCHEDULE_REMARKS_H

#include "Polyhedral/Model.h"

namespace tenure::nest {

/// For the loops under `root`, once they are planned.
void reportSchedule(const Model &model, const Node &root);

/// For a loop or linalg op that is no nest.
void reportUnreadLoop(mlir::Operation *loop);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_REMARKS_H
