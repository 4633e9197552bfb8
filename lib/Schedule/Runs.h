// Loads of one tile that lie close together, such as a stencil's neighbours or
// the channels of a pixel, read their memory once and pick their lanes from it.

#ifndef TENURE_SCHEDULE_RUNS_H
#define TENURE_SCHEDULE_RUNS_H

#include "Schedule/Tile.h"

namespace tenure::nest {

/// Vectors this wide are a cache line, so each unaligned one costs two loads,
/// and any two can be shuffled in one instruction.
constexpr unsigned lineVectorBits = 512;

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

/// Unrolls the short loops with which a loop under `node` reads a window along
/// its unit stride, so that their loads form runs.
void unrollWindows(Model &model, Node &node);

/// Makes each long row of a window start on a cache line.
void alignWindows(Model &model);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_RUNS_H
