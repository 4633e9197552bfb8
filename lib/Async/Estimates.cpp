// Bounds the work of tasks while their loops are still as the user wrote them.

#include "Async/Coroutines.h"
#include "Async/Cost.h"
#include "mlir/Analysis/CallGraph.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace tenure {

/// Whether `region` starts or awaits nothing. Such ops cost nothing here, but
/// they do once they are lowered.
static bool isSequential(Region &region) {
  auto check = [](Operation *op) {
    return isa_and_present<async::AsyncDialect>(op->getDialect()) &&
                   !isa<async::YieldOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return !region.walk(check).wasInterrupted();
}

void estimateTasks(ModuleOp module) {
  SmallVector<async::ExecuteOp> tasks;
  module.walk([&](async::ExecuteOp task) { tasks.push_back(task); });
  if (tasks.empty())
    return;

  SymbolTableCollection symbols;
  DenseMap<Operation *, std::optional<Cost>> costs;
  auto estimate = [&](Region &body) -> std::optional<Cost> {
    if (!isSequential(body))
      return std::nullopt;
    return estimateCost(
        body, [](Operation &) { return false; },
        [&](func::CallOp call) {
          return costs.lookup(
              symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr()));
        });
  };
  // Callees come first, so a recursive call finds no cost.
  const CallGraph graph(module);
  for (auto scc = llvm::scc_begin(&graph); !scc.isAtEnd(); ++scc)
    for (const CallGraphNode *node : *scc)
      if (!node->isExternal())
        costs[node->getCallableRegion()->getParentOp()] =
            estimate(*node->getCallableRegion());

  for (async::ExecuteOp task : tasks) {
    std::optional<Cost> cost = estimate(task.getBodyRegion());
    if (!cost || !cost->getLargestExtent(shortCost) ||
        !task.getBody()->getOps<WorkOp>().empty())
      continue;
    auto builder =
        ImplicitLocOpBuilder::atBlockBegin(task.getLoc(), task.getBody());
    SmallVector<Value> extents;
    for (const LinearForm &extent : cost->extents)
      extents.push_back(
          extent.evaluate(builder, [](Value value) { return value; }));
    WorkOp::create(builder, cost->coefficients, extents);
  }
}

} // namespace tenure
