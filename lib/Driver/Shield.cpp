#include "Driver/Shield.h"

#include "tenure/Dialect/Tenure.h"
#include "tenure/Driver/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_SHIELDPASS
#include "tenure/Driver/Passes.h.inc"

std::unique_ptr<Pass> createExactCanonicalizerPass() {
  // It takes a clone for its source when one is freed, even if either is
  // written to first. Clang and GCC spell the pattern's name differently.
  return createCanonicalizerPass(
      GreedyRewriteConfig()
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal),
      {"(anonymous namespace)::SimplifyClones", "{anonymous}::SimplifyClones"});
}

/// Folds the bounds of affine loops, outer ones first, as far as a later pass
/// could.
static LogicalResult eraseLoopsThatNeverRun(Operation *root) {
  SmallVector<Operation *> ops;
  bool hasExtremes = false;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto loop = dyn_cast<affine::AffineForOp>(op);
    hasExtremes |= loop && loop.getLowerBoundMap().getNumResults() +
                                   loop.getUpperBoundMap().getNumResults() >
                               2;
    if (loop ||
        (op->getNumResults() == 1 && op->getResult(0).getType().isIntOrIndex()))
      ops.push_back(op);
  });
  if (!hasExtremes)
    return success();
  RewritePatternSet patterns(root->getContext());
  root->getContext()
      ->getLoadedDialect<TenureDialect>()
      ->getCanonicalizationPatterns(patterns);
  return applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setUseTopDownTraversal().setStrictness(
          GreedyRewriteStrictness::ExistingOps));
}

namespace {
struct ShieldPass : impl::ShieldPassBase<ShieldPass> {
  void runOnOperation() override {
    getOperation()->walk([](async::CreateGroupOp op) {
      IRRewriter(op).replaceOpWithNewOp<async::RuntimeCreateGroupOp>(
          op, op.getType(), op.getSize());
    });
    if (failed(eraseLoopsThatNeverRun(getOperation())))
      signalPassFailure();
  }
};
} // namespace
} // namespace tenure
