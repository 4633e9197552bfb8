#include "Schedule/Threads.h"

#include "Polyhedral/Dependences.h"
#include "Polyhedral/Estimates.h"
#include "Schedule/Chunks.h"

namespace tenure::nest {

/// With fewer tiles than this, a loop further in is preferred if it has more.
static constexpr double enoughTiles = 8;

static llvm::SmallDenseSet<ArrayId> getLocals(const Loop &loop) {
  llvm::SmallDenseSet<ArrayId> locals(loop.locals.begin(), loop.locals.end());
  for (const Node &child : loop.body)
    forEachNode(child, [&](const Node &node) {
      if (node.asLoop())
        locals.insert_range(node.asLoop()->locals);
    });
  return locals;
}

SmallVector<ArrayId> getWindows(const Model &model, const Loop &loop) {
  llvm::SmallDenseSet<ArrayId> locals = getLocals(loop);
  llvm::SmallSetVector<ArrayId, 4> windows;
  for (const Node &child : loop.body)
    forEachAccess(child, [&](const Access &access, bool) {
      if (loop.warmUp && model.arrays[access.array].isWindow &&
          !locals.contains(access.array))
        windows.insert(access.array);
    });
  return llvm::to_vector(windows);
}

bool isWarmUp(const Model &model, const Loop &loop,
              const Statement &statement) {
  ArrayId target = statement.getTarget().array;
  return model.arrays[target].isWindow || getLocals(loop).contains(target);
}

/// Whether a chunk of a sliding loop can start anywhere: its trips depend on
/// each other through the windows alone, and those on nothing that it changes.
static bool canRestart(Model &model, const Node &node, const Loop *parent) {
  const Loop &loop = *node.asLoop();
  SmallVector<Site, 0> sites = getSites(node);
  for (ArrayId window : getWindows(model, loop))
    if (parent ? !llvm::is_contained(parent->locals, window)
               : !model.arrays[window].isLocal)
      return false;
  llvm::erase_if(sites, [&](const Site &site) {
    return model.arrays[site.access->array].isWindow;
  });
  for (const Site &read : sites)
    if (!read.isWrite && isWarmUp(model, loop, read.getStatement()))
      for (const Site &write : sites)
        if (mayConflict(model, read, write))
          return false;
  return isFree(model, sites, loop.var);
}

static double getTiles(const Space &space, const Loop &loop) {
  return std::ceil(estimateTrips(space, loop) / (loop.lanes * loop.copies));
}

static bool hasStaticWork(const Space &space, const Node &root) {
  bool isStatic = true;
  forEachNode(root, [&](const Node &node) {
    isStatic &= !node.asLoop() || getMostTrips(space, *node.asLoop());
  });
  return isStatic;
}

/// A chunk cannot hand on a value, even if only one trip computes it.
static bool setsOuterRegister(const Model &model, const Node &node) {
  return llvm::any_of(getSites(node), [&](const Site &site) {
    return site.isWrite && model.arrays[site.access->array].isRegister();
  });
}

/// Returns the tiles of the loop that it marks, or 0.
static double mark(Model &model, const SchedulePassOptions &target, Node &node,
                   const Loop *parent, double toBeat) {
  Loop *loop = node.asLoop();
  if (!loop || (hasStaticWork(model.space, node) &&
                estimateCycles(model, target, node) < 2 * cyclesPerChunk))
    return 0;
  double tiles = getTiles(model.space, *loop);
  bool isTiled = loop->lanes * loop->copies > 1;
  bool canSplit = tiles > toBeat && !setsOuterRegister(model, node) &&
                  (loop->warmUp ? canRestart(model, node, parent)
                                : isParallel(model, node));
  if (!canSplit && !isTiled) {
    // Starting threads for every row of a window would cost more than it gives.
    double most = 0;
    for (Node &child : loop->body)
      if (child.asLoop() && child.asLoop()->hasInnerLoop())
        most = std::max(most, mark(model, target, child, loop, toBeat));
    return most;
  }
  if (!canSplit)
    return 0;
  if (tiles < enoughTiles && !isTiled && loop->body.size() == 1)
    if (double inner = mark(model, target, loop->body.front(), loop, tiles))
      return inner;
  loop->isThreaded = true;
  return tiles;
}

void markThreads(Model &model, const SchedulePassOptions &target, Node &node) {
  mark(model, target, node, nullptr, /*toBeat=*/1);
}

} // namespace tenure::nest
