#include "Schedule/Skew.h"

#include "Polyhedral/Dependences.h"
#include "Schedule/Distribute.h"

namespace tenure::nest {

static constexpr int64_t maxLag = 8, maxSteps = 16;

namespace {
struct SkewPlan {
  /// Rows that each step stays behind the one before.
  int64_t lag;
  int64_t stepsPerSweep;
};
} // namespace

static std::optional<SkewPlan>
planSkew(Model &model, const SchedulePassOptions &target, const Node &node) {
  const Space &space = model.space;
  const Loop &time = *node.asLoop();
  const Loop *sweep = time.body.size() == 1 ? time.body[0].asLoop() : nullptr;
  auto changes = [&](const Expr &expr) {
    return space.dependsOn(expr, time.var);
  };
  if (!sweep || !sweep->hasInnerLoop() || !time.body[0].guards.empty() ||
      changes(sweep->lower) || changes(sweep->upper) ||
      llvm::any_of(time.locals, [&](ArrayId local) {
        return llvm::any_of(model.arrays[local].shape, changes);
      }))
    return std::nullopt;
  // A sweep whose rows are independent is better reordered, or run on threads.
  if (isParallel(model, time.body[0]) || isParallel(model, node))
    return std::nullopt;

  SmallVector<Site, 0> sites = getSites(node);
  llvm::SmallDenseMap<ArrayId, double> footprints;
  int64_t lag = 1;
  for (const Site &first : sites) {
    if (first.variesWith(space, sweep->var))
      footprints[first.access->array] = estimateFootprint(model, first);
    for (const Site &second : sites) {
      if (!mayConflict(model, first, second))
        continue;
      lag = std::max(
          lag, getDistance(model, first, sweep->var, second, sweep->var).high);
      if (lag > maxLag)
        return std::nullopt;
    }
  }
  double bytes = 0, bytesPerStep = 0;
  for (double footprint : llvm::make_second_range(footprints))
    bytes += footprint;
  for (ArrayId local : time.locals)
    bytesPerStep += estimateBytes(model, local);
  bytesPerStep += lag * bytes / estimateTrips(space, *sweep);
  // Rows too large for the second-level cache still gain from the third.
  double steps = estimateTrips(space, time),
         most = std::clamp<double>(target.l2Bytes / 2.0 / bytesPerStep, 4,
                                   maxSteps);
  if (bytes <= target.l2Bytes || steps < 2)
    return std::nullopt;
  return SkewPlan{lag, int64_t(std::ceil(steps / std::ceil(steps / most)))};
}

static void applySkew(Model &model, Node &node, SkewPlan plan) {
  stripMine(model, node, plan.stepsPerSweep);
  Loop &blocks = *node.asLoop();
  Node stepNode = std::move(blocks.body[0]);
  Loop &step = *stepNode.asLoop();
  // The steps of a sweep are under way together, so each needs its own locals.
  for (ArrayId local : std::exchange(step.locals, {}))
    blocks.locals.push_back(expandArray(
        model, stepNode, local, Expr::of(step.var), plan.stepsPerSweep));

  Node rowNode = std::move(step.body[0]);
  Loop &row = *rowNode.asLoop();
  Loop front =
      createLoop(model.space, row.lower,
                 row.upper + plan.lag * (plan.stepsPerSweep - 1), row.location);
  Expr position = Expr::of(front.var) - Expr::of(step.var) * plan.lag;
  substitute(model, rowNode, row.var, position);
  for (Node &child : row.body)
    child.guards.append({position - row.lower, row.upper - position - 1});
  step.body = std::move(row.body);
  step.locals = std::move(row.locals);
  front.body.push_back(std::move(stepNode));
  blocks.body[0] = {std::move(front)};
}

void skewTimeSteps(Model &model, const SchedulePassOptions &target,
                   Node &node) {
  Loop *loop = node.asLoop();
  if (!loop)
    return;
  if (std::optional<SkewPlan> plan =
          loop->warmUp ? std::nullopt : planSkew(model, target, node))
    return applySkew(model, node, *plan);
  for (Node &child : loop->body)
    skewTimeSteps(model, target, child);
}

} // namespace tenure::nest
