#include "Fusion/Arguments.h"
#include "Fusion/Inline.h"
#include "Fusion/Versions.h"
#include "Polyhedral/Estimates.h"
#include "Polyhedral/Read.h"
#include "Schedule/Chunks.h"
#include "Schedule/DeclaredLoops.h"
#include "Schedule/Prefetch.h"
#include "Schedule/Remarks.h"
#include "Schedule/Search.h"
#include "Schedule/Threads.h"
#include "Schedule/TileEmitter.h"
#include "Schedule/Windows.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "tenure/Schedule/Passes.h.inc"

using namespace nest;

/// Whether a scalar is better computed where it is used: either that is one
/// statement, which may then show itself as a reduction, or it is cheap and
/// keeps the loops that it was hoisted from out of a band.
static bool isNeedlessScalar(const InlineCandidate &candidate) {
  if (!candidate.store.access->subscripts.empty())
    return false;
  auto isInLoop = [](const Site &load) { return load.path.size() > 1; };
  if (candidate.loads.size() == 1 && !isInLoop(candidate.loads.front()))
    return true;
  constexpr double cheap = 3;
  double work = 0;
  for (const Step &step : candidate.store.getStatement().steps) {
    if (step.kind == Step::Kind::Load && step.access.subscripts.empty())
      return false;
    work += estimateWork(step);
  }
  return work <= cheap && llvm::all_of(candidate.loads, isInLoop);
}

/// Whether `node` is a whole-buffer copy, which planning may yet remove and
/// which the C library does well.
static bool isPlainCopy(const Node &node) {
  auto copy = dyn_cast_or_null<memref::CopyOp>(node.origin);
  return copy && llvm::all_of(copy->getOperandTypes(), [](Type type) {
           return cast<MemRefType>(type).getLayout().isIdentity();
         });
}

/// Returns the estimated cycles.
static double planBlock(Model &model, const SchedulePassOptions &target) {
  splitVersions(model, Overwrites::OfScalars);
  inlineProducers(model, isNeedlessScalar);

  alignWindows(model);
  double cycles = 0;
  for (Node &node : std::exchange(model.nodes, {})) {
    if (!node.asLoop() || isPlainCopy(node)) {
      model.nodes.push_back(std::move(node));
      continue;
    }
    node.origin = nullptr;
    Plan plan = findBestPlan(model, target, {std::move(node)});
    llvm::move(plan.fragment.nodes, std::back_inserter(model.nodes));
    cycles += plan.cycles;
  }
  return cycles;
}

static void emitBlock(Model &model, const SchedulePassOptions &target) {
  for (Node &node : model.nodes) {
    if (target.threads != 1 && !node.origin)
      markThreads(model, target, node);
    if (!node.origin)
      sharePrefetches(model, target, node);
    if (!node.origin)
      reportSchedule(model, node);
  }
  // Scratch is our own, so it is freed here even if the program frees nothing.
  for (Array &array : model.arrays)
    array.needsFree = true;
  TileEmitter(model, target).rewriteBlock();
}

namespace {
struct SchedulePass : impl::SchedulePassBase<SchedulePass> {
  using Base::Base;

  void runOnOperation() override {
    SchedulePassOptions target = {vectorBits, vectorRegisters, l1Bytes, l2Bytes,
                                  threads};
    ReadOptions options = {.absorbFrees = true, .absorbScalars = true};

    optimizeFunctions(
        getOperation(), Stage::Schedule,
        [&](Operation *function) {
          double cycles = 0;
          forEachModel(function, options, [&](Model &model) {
            cycles += planBlock(model, target);
          });
          // Any nest gains a little, in fewer loads; ask for a step change.
          return -std::round(4 * std::log2(cycles + 1));
        },
        [&](Operation *function) {
          forEachModel(
              function, options,
              [&](Model &model) {
                planBlock(model, target);
                emitBlock(model, target);
              },
              reportUnreadLoop);
          if (threads != 1)
            threadDeclaredLoops(function, threads);
        });
    declareRuntime(getOperation());
  }
};
} // namespace
} // namespace tenure
