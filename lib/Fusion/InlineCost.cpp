// The cost model of inlining: the work that is repeated, against the traffic
// that is saved.

#include "Fusion/Inline.h"
#include "Polyhedral/Estimates.h"

namespace tenure::nest {

/// An element that is read more often than this is being reused, as in a
/// contraction or a wide stencil.
static constexpr double maxReadsPerElement = 4;
/// What an access costs, in additions, on top of itself if it misses the cache.
static constexpr double missCost = 3;
static constexpr double cheapWork = 8;

/// The objection to inlining, unless it pays.
static Refusal findObjection(const FusionContext &context,
                             const InlineCandidate &candidate) {
  const Model &model = context.model;
  const Space &space = model.space;
  const Site &store = candidate.store;
  double elements = estimateRuns(space, store.path), reads = 0, around = 0;
  llvm::SmallPtrSet<const Node *, 4> consumers;
  bool needsDivision = false;
  for (const Site &load : candidate.loads) {
    reads += estimateRuns(space, load.path);
    needsDivision |= hasQuotient(space, *load.access);
    if (consumers.insert(load.path.front()).second)
      around += estimateWork(space, *load.path.front());
  }
  auto misses = [&](const Site &site) {
    return estimateFootprint(model, site) > context.options.l2Bytes;
  };
  double arithmetic = 0, loads = 0, streams = 0;
  for (const Step &step : store.getStatement().steps) {
    arithmetic += estimateWork(step);
    if (step.kind != Step::Kind::Load)
      continue;
    ++loads;
    streams += misses({&step.access, false, store.path});
    needsDivision |= hasQuotient(space, step.access) || !step.access.isAffine();
  }

  bool isReused = reads > elements * maxReadsPerElement;
  if (isReused && (arithmetic > 0 || (needsDivision && loads > 0)))
    return "each element is read many times, and would be computed as often";
  if (arithmetic == 0 || reads <= elements * 1.05)
    return {};
  if (streams > 1)
    return "each reader would have to stream several inputs instead of one";
  // Merging is the better cure for the misses of a costly producer.
  double miss = misses(store) && arithmetic <= cheapWork ? missCost : 0;
  double compute = arithmetic + loads + streams * missCost;
  double before = around + elements * (compute + 1 + miss) + reads * miss;
  double after = around + reads * (compute - 1);
  if (context.options.computeTolerance <= 0 ||
      after > before * (1 + context.options.computeTolerance))
    return Refusal(
        "recomputing it for each reader would exceed the compute tolerance",
        "raise compute-tolerance of --tenure-fuse");
  return {};
}

bool weighInlining(FusionContext &context, const InlineCandidate &candidate) {
  mlir::Location where = FusionContext::locate(
      *candidate.store.path.front(), *candidate.loads.front().path.front());
  if (Refusal objection = context.options.maximal
                              ? Refusal()
                              : findObjection(context, candidate)) {
    if (candidate.store.path.size() > 1)
      context.refused(where, "inline", objection);
    return false;
  }
  // Values within one trip of a loop are no fusion worth telling of.
  if (candidate.store.path.size() > 1 ||
      !context.model.arrays[candidate.store.access->array].isRegister()) {
    context.done(where, "inline",
                 "computed the producer where it is read, with no temporary");
    ++context.fusionCount;
  }
  return true;
}

} // namespace tenure::nest
