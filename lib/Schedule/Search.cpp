#include "Schedule/Search.h"

#include "Polyhedral/Dependences.h"
#include "Polyhedral/Estimates.h"
#include "Schedule/Coalesce.h"
#include "Schedule/Distribute.h"
#include "Schedule/Guards.h"
#include "Schedule/Promote.h"
#include "Schedule/Runs.h"
#include "Schedule/Skew.h"
#include "Schedule/Windows.h"

namespace tenure::nest {

/// Loops looked at for one nest, after which nothing more is distributed.
static constexpr int searchBudget = 300;

namespace {
class Search {
public:
  Search(Model &model, const SchedulePassOptions &target)
      : model(model), target(target) {}

  Plan planAll(Fragment fragment, bool mayDistribute = true);

private:
  Plan planLoop(Node node, bool mayDistribute);
  Plan keepLoop(Node node, bool mayDistribute = true);
  void tryDistribution(const Node &node, Plan &best);
  int64_t chooseBlockSize(const Node &node, double handedBytes);
  double getRepeatedTraffic(const Fragment &parts);

  Model &model;
  const SchedulePassOptions &target;
  int budget = searchBudget;
};
} // namespace

Plan Search::planAll(Fragment fragment, bool mayDistribute) {
  Plan plan = {{{}, std::move(fragment.locals)}, 0};
  for (Node &node : fragment.nodes) {
    if (!node.asLoop()) {
      plan.cycles += estimateCycles(model, target, node);
      plan.fragment.nodes.push_back(std::move(node));
      continue;
    }
    Plan part = planLoop(std::move(node), mayDistribute);
    plan.fragment.append(std::move(part.fragment));
    plan.cycles += part.cycles;
  }
  return plan;
}

Plan Search::keepLoop(Node node, bool mayDistribute) {
  Loop &loop = *node.asLoop();
  Plan plan;
  if (loop.hasInnerLoop()) {
    Plan body = planAll({std::move(loop.body), loop.locals}, mayDistribute);
    loop.body = std::move(body.fragment.nodes);
    loop.locals = std::move(body.fragment.locals);
    plan.cycles = estimateTrips(model.space, loop) * (body.cycles + 1);
    plan.fragment.nodes.push_back(std::move(node));
    return plan;
  }
  plan.fragment.nodes.push_back(std::move(node));
  promoteToRegisters(model, plan.fragment,
                     [](const Access &) { return false; });
  plan.cycles = estimateCycles(model, target, plan.fragment.nodes);
  return plan;
}

/// Trips that the parts of a distributed loop run at a time.
int64_t Search::chooseBlockSize(const Node &node, double handedBytes) {
  const Loop &loop = *node.asLoop();
  constexpr int64_t forVectors = 256, forTiles = 24, forPanels = 96;
  if (!loop.hasInnerLoop())
    return forVectors;
  // Enough rows for a transposed block; more if rows share a matrix.
  int64_t least = std::max(target.vectorBits / 32, 8U), size = least;
  for (const Site &site : getSites(node))
    if (site.path.size() > 3 && !site.variesWith(model.space, loop.var))
      size =
          std::max(size, estimateFootprint(model, site) > target.l2Bytes / 4.0
                             ? forPanels
                             : int64_t(llvm::alignTo(forTiles, least * 3)));
  while (size >= 2 * forTiles && size * handedBytes > target.l2Bytes)
    size /= 2;
  // A short loop is cut evenly, since a remainder would be much of it.
  Expr extent = loop.getExtent();
  if (extent.isConstant() && extent.getConstant() < 8 * size && size > least)
    for (int64_t even = 2 * size; even > size / 2; --even)
      if (extent.getConstant() % even == 0)
        return even;
  return size;
}

/// The cycles to fetch again what an earlier part had in the cache.
double Search::getRepeatedTraffic(const Fragment &parts) {
  llvm::SmallDenseMap<ArrayId, const Node *> lastUser;
  double cycles = 0;
  for (const Node &part : parts.nodes)
    for (const Site &site : getSites(part))
      if (const Node *last = std::exchange(lastUser[site.access->array], &part);
          last && last != &part) {
        double bytes = estimateFootprint(model, site);
        cycles += 2 * bytes * getCyclesPerByte(target, bytes);
      }
  return cycles;
}

void Search::tryDistribution(const Node &node, Plan &best) {
  SmallVector<size_t> cuts = findCuts(model, node);
  if (cuts.empty())
    return;
  constexpr double margin = 1.1;
  const Loop &loop = *node.asLoop();
  double handedBytes = getHandedBytes(model, loop, cuts);
  int64_t size = chooseBlockSize(node, handedBytes);
  bool isShort = model.space.getRange(loop.getExtent()).high <= size;
  if (!isShort) {
    Node blocks = node;
    blocks.asLoop()->isDeclaredParallel = isParallel(model, node);
    stripMine(model, blocks, size);
    Loop &outer = *blocks.asLoop();
    Fragment parts = distribute(model, std::move(outer.body.front()), cuts);
    outer.body = std::move(parts.nodes);
    outer.locals = std::move(parts.locals);
    best.consider(keepLoop(std::move(blocks), /*mayDistribute=*/false), margin);
  }
  // Whole columns of scalars are affordable; whole matrices are what fusion
  // has removed.
  constexpr double fewScalars = 32;
  if (isShort || (handedBytes <= fewScalars && loop.hasInnerLoop())) {
    Fragment parts = distribute(model, node, cuts);
    double traffic = getRepeatedTraffic(parts);
    Plan plan = planAll(std::move(parts), /*mayDistribute=*/false);
    plan.cycles += traffic;
    best.consider(std::move(plan), margin);
  }
}

Plan Search::planLoop(Node node, bool mayDistribute) {
  --budget;
  Loop &loop = *node.asLoop();
  absorbGuards(model.space, loop);
  if (loop.warmUp || loop.body.empty())
    return keepLoop(std::move(node));
  Plan best = planKernel(model, target, node);
  // The kernel has tried what keeping a parallel loop around a band would give.
  SmallVector<const Loop *, 6> band = getBand(node);
  if (best.fragment.nodes.empty() || band.size() == 1 ||
      band.back()->hasInnerLoop() || !isParallel(model, node))
    best.consider(keepLoop(node), 1.05);
  bool isVectorLeaf =
      !loop.hasInnerLoop() && llvm::any_of(best.fragment.nodes, [](Node &part) {
        return part.asLoop() && part.asLoop()->lanes > 1;
      });
  if (mayDistribute && budget > 0 && !isVectorLeaf)
    tryDistribution(node, best);
  return best;
}

Plan findBestPlan(Model &model, const SchedulePassOptions &target,
                  std::vector<Node> nodes) {
  for (Node &node : nodes) {
    skewTimeSteps(model, target, node);
    coalesceShortLoops(model, node);
    if (target.vectorBits >= lineVectorBits)
      unrollWindows(model, node);
  }
  splitAtGuards(model, nodes);
  return Search(model, target).planAll({std::move(nodes)});
}

} // namespace tenure::nest
