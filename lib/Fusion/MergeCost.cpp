// The cost model of merging. A merge saves traffic, so it is taken unless it
// costs a loop its vectors, its threads, or the reuse of data in a cache.

#include "Fusion/Merge.h"
#include "Polyhedral/Dependences.h"
#include "Polyhedral/Estimates.h"

namespace tenure::nest {

/// More rows than this are no window worth having.
static constexpr int64_t maxWindow = 32;

namespace {
/// What the cost model knows of one loop.
struct Traits {
  Traits(Model &model, const Node &node);

  /// Whether trips depend on each other by more than a running total.
  bool isRecurrence() const;

  Model &model;
  const Node &node;
  const Loop &loop;
  SmallVector<Site, 0> sites;
  /// Bytes that every trip reads again in a reduction: a contraction's operand.
  double reusedBytes = 0;
};
} // namespace

Traits::Traits(Model &model, const Node &node)
    : model(model), node(node), loop(*node.asLoop()), sites(getSites(node)) {
  for (const Site &site : sites) {
    const Statement &statement = site.getStatement();
    if (site.isWrite || !statement.isStore() ||
        site.variesWith(model.space, loop.var))
      continue;
    Site target = {&statement.getTarget(), true, site.path};
    if (llvm::any_of(ArrayRef(site.path).drop_front().drop_back(),
                     [&](const Node *inner) {
                       VarId var = inner->asLoop()->var;
                       return site.variesWith(model.space, var) &&
                              !target.variesWith(model.space, var);
                     }))
      reusedBytes += estimateFootprint(model, site);
  }
}

bool Traits::isRecurrence() const {
  return !isFree(model,
                 llvm::filter_to_vector<0>(sites,
                                           [&](const Site &site) {
                                             return site.variesWith(model.space,
                                                                    loop.var);
                                           }),
                 loop.var);
}

/// Whether both loops walk some array in step.
static bool readInStep(const Traits &first, const Traits &second) {
  for (const Site &a : first.sites)
    for (const Site &b : second.sites) {
      if (a.access->array != b.access->array)
        continue;
      Interval distance =
          getDistance(first.model, a, first.loop.var, b, second.loop.var);
      if (!distance.isEmpty() && distance.low >= -maxWindow &&
          distance.high <= maxWindow &&
          a.variesWith(first.model.space, first.loop.var))
        return true;
    }
  return false;
}

static Refusal weighVectors(const Traits &first, const Traits &second,
                            const MergePlan &plan) {
  bool firstIsLeaf = !first.loop.hasInnerLoop(),
       secondIsLeaf = !second.loop.hasInnerLoop();
  if (!firstIsLeaf && !secondIsLeaf)
    return {};
  if (firstIsLeaf != secondIsLeaf)
    return isParallel(first.model, first.node) ==
                   isParallel(second.model, second.node)
               ? Refusal()
               : "one is serial, and would keep the other from being tiled";
  if (plan.slides())
    return "a window over single elements would cost the loop its vectors";
  if (first.isRecurrence() != second.isRecurrence())
    return "one is a recurrence, and would cost the other its vectors";
  return {};
}

static Refusal weighReuse(const FusionContext &context, const Traits &first,
                          const Traits &second, const MergePlan &plan,
                          bool keepsShape) {
  double reused = first.reusedBytes + second.reusedBytes;
  double cache = context.options.l2Bytes;
  if (!keepsShape && reused > cache / 16)
    return "running a contraction row by row would lose the reuse of its "
           "operand";
  if (std::min(first.reusedBytes, second.reusedBytes) == 0 ||
      reused <= cache / 2)
    return {};
  // Scheduling runs many trips at once, which pays if there are enough.
  double linkBytes = 0;
  for (ArrayId link : plan.links)
    linkBytes += estimateBytes(context.model, link);
  Expr extent = first.loop.getExtent();
  if (plan.isFlow && (!extent.isConstant() ||
                      (extent.getConstant() >= 64 && linkBytes > 2 * reused)))
    return {};
  return "their operands would push each other out of the cache";
}

static Refusal weighThreads(const Traits &first, const Traits &second,
                            const MergePlan &plan) {
  Model &model = first.model;
  bool firstIsParallel = isParallel(model, first.node),
       secondIsParallel = isParallel(model, second.node);
  if (plan.slides() && firstIsParallel && secondIsParallel &&
      llvm::none_of(plan.links,
                    [&](ArrayId link) { return model.arrays[link].isLocal; }))
    return Refusal(
        "running behind would cost both their threads, and save no buffer",
        "pass --threads 1 if one thread is enough");
  double firstWork = estimateWork(model.space, first.node),
         secondWork = estimateWork(model.space, second.node);
  constexpr double dominance = 8;
  if (firstIsParallel != secondIsParallel && !plan.slides() &&
      first.loop.hasInnerLoop() &&
      (firstIsParallel ? firstWork > dominance * secondWork
                       : secondWork > dominance * firstWork) &&
      llvm::none_of((firstIsParallel ? second : first).loop.body,
                    [](const Node &child) { return !child.guards.empty(); }))
    return Refusal(
        "the lighter loop is serial, and would cost the other its threads",
        "pass --threads 1 if one thread is enough");
  return {};
}

Refusal weighMerge(FusionContext &context, const Node &firstNode,
                   const Node &secondNode, const MergePlan &plan) {
  Traits first(context.model, firstNode), second(context.model, secondNode);
  const Space &space = context.model.space;
  Interval distance = plan.distance;
  int64_t lag = std::max(std::abs(distance.low), distance.high - distance.low);
  if (!distance.isEmpty() && lag > 0 &&
      (lag > maxWindow || 2.0 * lag > estimateTrips(space, first.loop)))
    return "the second would run too far behind the first";
  if (firstNode.guards != secondNode.guards)
    return "they run under different conditions";

  bool sameBounds = first.loop.lower == second.loop.lower + plan.getShift() &&
                    first.loop.upper == second.loop.upper + plan.getShift();
  if (!plan.isFlow && !sameBounds)
    return Refusal(
        "their bounds differ, and neither reads what the other writes",
        "if the bounds are equal, take them from one value");
  if (distance.isEmpty() &&
      (first.loop.hasInnerLoop() != second.loop.hasInnerLoop() ||
       !readInStep(first, second)))
    return "they do not walk the data that they share in step";
  if (Refusal objection = weighVectors(first, second, plan))
    return objection;
  if (Refusal objection = weighReuse(context, first, second, plan,
                                     sameBounds && !plan.slides()))
    return objection;
  return context.options.threads == 1 ? Refusal()
                                      : weighThreads(first, second, plan);
}

} // namespace tenure::nest
