#include "Schedule/Distribute.h"

#include "Polyhedral/Dependences.h"
#include "Polyhedral/Estimates.h"

namespace tenure::nest {

SmallVector<size_t> findCuts(Model &model, const Node &node) {
  const Loop &loop = *node.asLoop();
  for (ArrayId local : loop.locals)
    for (const Expr &size : model.arrays[local].shape)
      if (model.space.dependsOn(size, loop.var))
        return {};
  // A later child that feeds an earlier one in a later trip ties all between.
  llvm::BitVector isTied(loop.body.size());
  SmallVector<Site, 0> sites = getSites(node);
  auto getChild = [&](const Site &site) {
    return site.path[1] - loop.body.data();
  };
  if (!loop.isDeclaredParallel)
    for (const Site &earlier : sites)
      for (const Site &later : sites)
        if (getChild(earlier) < getChild(later) &&
            mayConflict(model, earlier, later) &&
            getDistance(model, earlier, loop.var, later, loop.var).low < 0)
          isTied.set(getChild(earlier) + 1, getChild(later) + 1);

  SmallVector<size_t> cuts;
  for (size_t position = 1; position < loop.body.size(); ++position)
    if (!isTied[position] &&
        (!loop.hasInnerLoop() || loop.body[position - 1].asLoop() ||
         loop.body[position].asLoop()))
      cuts.push_back(position);
  return cuts;
}

/// For each local array of `loop`, the parts that use it.
static llvm::MapVector<ArrayId, llvm::SmallSetVector<size_t, 2>>
getUsers(const Loop &loop, ArrayRef<size_t> cuts) {
  llvm::MapVector<ArrayId, llvm::SmallSetVector<size_t, 2>> users;
  for (auto [position, child] : llvm::enumerate(loop.body))
    forEachAccess(child, [&](const Access &access, bool) {
      if (llvm::is_contained(loop.locals, access.array))
        users[access.array].insert(llvm::upper_bound(cuts, position) -
                                   cuts.begin());
    });
  return users;
}

double getHandedBytes(const Model &model, const Loop &loop,
                      ArrayRef<size_t> cuts) {
  double bytes = 0;
  for (auto &[array, parts] : getUsers(loop, cuts))
    bytes += parts.size() > 1 ? estimateBytes(model, array) : 0;
  return bytes;
}

ArrayId expandArray(Model &model, Node &root, ArrayId array,
                    const Expr &instance, const Expr &count) {
  ArrayId expanded = model.addLike(array);
  auto &shape = model.arrays[expanded].shape;
  shape.insert(shape.begin(), count);
  forEachAccess(root, [&](Access &access, bool) {
    if (access.array != array)
      return;
    access.array = expanded;
    access.subscripts.insert(access.subscripts.begin(), instance);
    if (!access.addends.empty())
      access.addends.insert(access.addends.begin(), -1);
  });
  return expanded;
}

Fragment distribute(Model &model, Node node, ArrayRef<size_t> cuts) {
  Space &space = model.space;
  Loop &loop = *node.asLoop();
  Fragment fragment;
  for (size_t part = 0; part <= cuts.size(); ++part)
    fragment.nodes.push_back({copyHeader(loop), node.guards});

  Expr count = space.max(loop.getExtent(), 0);
  if (std::optional<int64_t> most = getMostTrips(space, loop))
    count = *most;
  for (auto &[array, parts] : getUsers(loop, cuts)) {
    if (parts.size() == 1) {
      fragment.nodes[parts.front()].asLoop()->locals.push_back(array);
      continue;
    }
    fragment.locals.push_back(expandArray(
        model, node, array, Expr::of(loop.var) - loop.lower, count));
  }
  for (auto [position, child] : llvm::enumerate(loop.body))
    fragment.nodes[llvm::upper_bound(cuts, position) - cuts.begin()]
        .asLoop()
        ->body.push_back(std::move(child));
  return fragment;
}

} // namespace tenure::nest
