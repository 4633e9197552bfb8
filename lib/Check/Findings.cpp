#include "Check/Findings.h"

using namespace mlir;

namespace tenure::check {

void Findings::fail(Site site, const State &state, Fault fault) {
  bool isUnsure = fault.isSuspicion || fault.isConditional;
  uint64_t doubt = state.getDoubt() + (isUnsure ? Step::guess : 0);
  // An outcome that we cannot be sure of may as well be a good one.
  if (isUnsure)
    pass(site);
  Finding finding = {std::move(fault), state.trail, doubt};
  auto [entry, isNew] = current.try_emplace(site, finding);
  if (!isNew && doubt < entry->second.doubt)
    entry->second = finding;
}

void Findings::giveUp(Operation *op, StringRef why) {
  if (std::exchange(isComplete, false))
    fail(op, State(),
         {op->getLoc(), ("not checked in full: " + why).str(), {}, true});
}

void Findings::finishFunction() {
  for (auto &[site, finding] : current) {
    finding.isProved =
        finding.doubt <= Step::oneCondition ||
        (finding.doubt < Step::guess && isComplete && !passed.contains(site));
    auto [entry, isNew] = judged.try_emplace(site, finding);
    if (!isNew && finding.isProved && !entry->second.isProved)
      entry->second = finding;
  }
  current.clear();
  passed.clear();
  isComplete = true;
}

LogicalResult Findings::emit() const {
  bool anyProved = false;
  for (const auto &[site, finding] : judged) {
    const Fault &fault = finding.fault;
    anyProved |= finding.isProved;
    InFlightDiagnostic diagnostic = finding.isProved
                                        ? emitError(fault.location)
                                        : emitWarning(fault.location);
    if (!finding.isProved && !fault.isSuspicion)
      diagnostic << "possible ";
    diagnostic << fault.message;
    for (auto [location, note] : fault.notes)
      diagnostic.attachNote(location) << note;
    SmallVector<const Step *> steps;
    for (const Step *step = finding.trail.get(); step;
         step = step->previous.get())
      steps.push_back(step);
    for (const Step *step : llvm::reverse(steps))
      diagnostic.attachNote(step->op->getLoc()) << step->note;
  }
  return failure(anyProved);
}

} // namespace tenure::check
