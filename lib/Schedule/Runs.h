// Loads of one tile that lie close together, such as a stencil's neighbours or
// the channels of a pixel, read their memory once and pick their lanes from it.

#ifndef TENURE_SCHEDULE_RUNS_H
#define TENURE_SCHEDULE_RUNS_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Vectors this wide are a cache line, so each unaligned one costs two loads,
/// and any two can be shuffled in one instruction. Their targets have mask
/// registers, and store fast under them.
constexpr unsigned lineVectorBits = 8 * cacheLineBytes;

struct Run {
  /// Where its first and last loads start, in elements from the given one.
  int64_t low = 0, high = 0;
  /// The number of different loads.
  int size = 1;
};

/// The loads near `access` that run whenever `statement` does, in `tile`.
Run findRun(const Model &model, const Tile &tile, const Statement &statement,
            const Access &access);

/// Whether the statements of `loop` read some array in order, at several
/// places.
bool isStencil(const Model &model, const Loop &loop);

/// Whether `loop` also reads the array of `access` a fixed distance further on.
bool trailsAnotherLoad(const Loop &loop, const Access &access);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_RUNS_H
