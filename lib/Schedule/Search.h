#ifndef TENURE_SCHEDULE_SEARCH_H
#define TENURE_SCHEDULE_SEARCH_H

#include "Schedule/Kernel.h"

namespace tenure::nest {

/// The fastest way found to run `nodes` on one thread. At each loop it weighs
/// making a kernel of the band there, distributing the loop, and keeping it
/// around the best plans for its children.
Plan findBestPlan(Model &model, const SchedulePassOptions &target,
                  std::vector<Node> nodes);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_SEARCH_H
