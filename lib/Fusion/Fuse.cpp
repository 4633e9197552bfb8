#include "Fusion/Arguments.h"
#include "Fusion/Contract.h"
#include "Fusion/Inline.h"
#include "Fusion/Merge.h"
#include "Fusion/Versions.h"
#include "Polyhedral/Emitter.h"
#include "Polyhedral/Read.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_FUSEPASS
#include "tenure/Fusion/Passes.h.inc"

using namespace nest;

/// Returns the number of fusions.
static unsigned fuseFunction(Operation *function,
                             const FusePassOptions &options, bool isDryRun) {
  unsigned count = 0;
  forEachModel(function, {.allowOpaque = true}, [&](Model &model) {
    FusionContext context = {model, options, isDryRun};
    splitVersions(model, Overwrites::OfAll);
    if (options.mode != FusionMode::Sibling)
      inlineProducers(model, [&](const InlineCandidate &candidate) {
        return weighInlining(context, candidate);
      });
    mergeLoops(context);
    count += context.fusionCount;
    if (context.fusionCount == 0 || isDryRun)
      return;
    contractLinks(context);
    Emitter(model, /*preferAffine=*/true).rewriteBlock();
  });
  return count;
}

namespace {
struct FusePass : impl::FusePassBase<FusePass> {
  using Base::Base;

  void runOnOperation() override {
    FusePassOptions options = {
        mode,         maximal, computeTolerance, localBufThreshold,
        fastMemSpace, l2Bytes, threads};
    optimizeFunctions(
        getOperation(), Stage::Fusion,
        [&](Operation *function) {
          return fuseFunction(function, options, /*isDryRun=*/true);
        },
        [&](Operation *function) {
          fuseFunction(function, options, /*isDryRun=*/false);
        });
  }
};
} // namespace
} // namespace tenure
