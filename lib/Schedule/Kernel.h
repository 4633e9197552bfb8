// A kernel is a band of loops reordered around one tile.

#ifndef TENURE_SCHEDULE_KERNEL_H
#define TENURE_SCHEDULE_KERNEL_H

#include "Schedule/Cycles.h"

namespace tenure::nest {

/// One way to run a node.
struct Plan {
  Fragment fragment = {};
  double cycles = std::numeric_limits<double>::infinity();

  /// Takes `other` if it is better by enough to trust the estimate.
  void consider(Plan other, double margin = 1.02) {
    if (other.cycles * margin < cycles)
      *this = std::move(other);
  }
};

/// The best order, tile and packing for the band at `root`, with everything
/// under the band inside the tile. Its cycles are infinite if there is none.
Plan planKernel(Model &model, const SchedulePassOptions &target,
                const Node &root);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_KERNEL_H
