#include "Schedule/Skew.h"

#include "Polyhedral/Dependences.h"
#include "Polyhedral/Estimates.h"
#include "Schedule/Distribute.h"

namespace tenure::nest {

static constexpr int64_t maxLag = 8, maxSteps = 16, maxGroups = 4;

namespace {
struct SkewPlan {
  /// Rows that each step stays behind the one before.
  int64_t lag;
  int64_t stepsPerSweep;
  int64_t rowsPerBlock;
  /// Groups of steps that can run on different threads.
  int64_t groups;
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
  double rowBytes = bytes / estimateTrips(space, *sweep);
  bytesPerStep += lag * rowBytes;
  // Rows too large for the second-level cache still gain from the third.
  double steps = estimateTrips(space, time),
         most = std::clamp<double>(target.l2Bytes / 2.0 / bytesPerStep, 4,
                                   maxSteps);
  if (bytes <= target.l2Bytes || steps < 2)
    return std::nullopt;
  auto perSweep = int64_t(std::ceil(steps / std::ceil(steps / most)));
  double rows = std::clamp<double>(target.l2Bytes / 4.0 / rowBytes, 2, 32);
  return SkewPlan{lag, perSweep, int64_t(rows),
                  std::min<int64_t>(target.threads ? target.threads : maxGroups,
                                    (perSweep + 1) / 2)};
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

  // A step runs one block of rows, behind where the step before has got to.
  Space &space = model.space;
  Loop &row = *step.body[0].asLoop();
  Expr blockCount = space.ceilDiv(
      row.getExtent() + plan.lag * (plan.stepsPerSweep - 1), plan.rowsPerBlock);
  Loop waves =
      createLoop(space, 0, blockCount + (plan.groups - 1), row.location);
  Loop groups = createLoop(space, 0, plan.groups, step.location);
  Expr group = plan.groups > 1 ? Expr::of(groups.var) : 0;
  Expr first = row.lower + (Expr::of(waves.var) - group) * plan.rowsPerBlock -
               Expr::of(step.var) * plan.lag;
  row.lower = space.max(row.lower, first);
  row.upper = space.min(row.upper, first + plan.rowsPerBlock);
  row.warmUp = 0;
  // No step needs a later block than its own, so a group of steps can run
  // beside the group before it if that is a block ahead.
  if (plan.groups > 1) {
    step.lower = space.floorDiv(group * plan.stepsPerSweep, plan.groups);
    step.upper =
        space.min(step.upper, space.floorDiv((group + 1) * plan.stepsPerSweep,
                                             plan.groups));
    groups.isDeclaredParallel = true;
    groups.body.push_back(std::move(stepNode));
    stepNode = {std::move(groups)};
  }
  waves.body.push_back(std::move(stepNode));
  blocks.body[0] = {std::move(waves)};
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
