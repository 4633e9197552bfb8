// From the plan of each function to what its callers know, and back.

#include "Ownership/Plan.h"

#include "Analysis/Effects.h"
#include "mlir/Dialect/Async/IR/Async.h"

#include <set>

using namespace mlir;

namespace tenure {

static void addOnce(SmallVectorImpl<unsigned> &set, unsigned number) {
  if (!llvm::is_contained(set, number))
    set.push_back(number);
}

/// The parameter that all returns pass in `lane`, if there is one.
static std::optional<unsigned> getReturnedParameter(const BufferFlow &flow,
                                                    const Junction &returns,
                                                    unsigned lane) {
  auto roots = llvm::map_to_vector(returns.transfers, [&](unsigned index) {
    return &flow.getRoot(flow.junctions.transfers[index].values[lane]);
  });
  if (!llvm::all_equal(roots) || roots.front()->kind != Root::Kind::Parameter)
    return std::nullopt;
  return cast<BlockArgument>(roots.front()->value).getArgNumber();
}

// The return is the first junction, so its lanes are the result numbers.
void FunctionPlan::summarize(CallSummary &summary) const {
  using Freed = CallSummary::Freed;
  bool isAlone = function.callee->functions.size() == 1;
  for (auto [id, root] : llvm::enumerate(flow.roots)) {
    if (root.kind != Root::Kind::Parameter)
      break;
    unsigned number = cast<BlockArgument>(root.value).getArgNumber();
    CallSummary::Parameter &parameter = summary.parameters[number];
    parameter.exposure = std::max(parameter.exposure, root.exposure);
    for (unsigned result : root.untilResults)
      addOnce(parameter.untilResults, result);
    if (isAlone && flow.isFreedByHand(root))
      parameter.freed = Freed::Always;
    for (Exit exit : lifetimes[id].exits) {
      if (exit.isFree())
        parameter.freed = std::max(parameter.freed, Freed::Sometimes);
      else
        addOnce(summary.results[exit.lane].aliases, number);
    }
  }
  const Junction *returns = getReturn();
  if (!returns)
    return;
  for (unsigned lane : returns->getLanes()) {
    if (!isBuffer(flow.junctions.transfers.front().values[lane]))
      continue;
    CallSummary::Result &result = summary.results[lane];
    result.ownership.join(lanes[lane]);
    for (unsigned sibling : siblings[lane])
      addOnce(result.siblings, sibling);
    if (isAlone && !result.viewOf)
      result.viewOf = getReturnedParameter(flow, *returns, lane);
  }
}

Plans planProgram(Program &program, Allocators &allocators) {
  std::vector<Function *> order = program.getBottomUpOrder();
  std::vector<unsigned> positions(order.size());
  for (auto [position, function] : llvm::enumerate(order))
    positions[function->index] = position;

  Plans plans(order.size());
  // Functions that were planned before a summary of a callee grew.
  std::set<unsigned> stale;
  for (unsigned next = 0; next < order.size() || !stale.empty();) {
    Function &function =
        *order[stale.empty() ? next++ : stale.extract(stale.begin()).value()];
    if (!function.hasBuffers)
      continue;
    auto &plan = plans[function.index];
    plan = std::make_unique<FunctionPlan>(function, program, allocators);
    Callee &callee = *function.callee;
    CallSummary before = callee.summary;
    plan->summarize(callee.summary);
    if (callee.summary != before)
      for (Callee::Call call : callee.calls)
        if (positions[call.caller->index] < next)
          stale.insert(positions[call.caller->index]);
  }
  return plans;
}

} // namespace tenure
