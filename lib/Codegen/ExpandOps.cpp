#include "tenure/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_EXPANDOPSPASS
#include "tenure/Codegen/Passes.h.inc"

/// Stock's expansion swaps the bounds.
static LogicalResult expandClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value raised = arith::MaximumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                           op.getMin());
  rewriter.replaceOpWithNewOp<arith::MinimumFOp>(op, raised, op.getMax());
  return success();
}

/// LLVM would call a function to round each lane. f32 has more than twice the
/// digits, so rounding twice gives the same bits.
template <typename Op>
static LogicalResult widenBrainFloat(Op op, PatternRewriter &rewriter) {
  Type type = op.getType(), wide = rewriter.getF32Type();
  if (!getElementTypeOrSelf(type).isBF16())
    return failure();
  if (auto vector = dyn_cast<VectorType>(type))
    wide = vector.clone(wide);
  Location loc = op.getLoc();
  Value lhs = arith::ExtFOp::create(rewriter, loc, wide, op.getLhs());
  Value rhs = arith::ExtFOp::create(rewriter, loc, wide, op.getRhs());
  rewriter.replaceOpWithNewOp<arith::TruncFOp>(
      op, type, Op::create(rewriter, loc, lhs, rhs).getResult());
  return success();
}

static bool computesBrainFloat(Operation *op) {
  return op->getNumResults() == 1 &&
         getElementTypeOrSelf(op->getResult(0)).isBF16();
}

/// Only transfers have a lowering for more than one dimension.
template <typename Op>
static bool needsTransfer(Op op) {
  return op.getVectorType().getRank() > 1 &&
         !isa<VectorType>(op.getMemRefType().getElementType());
}

static LogicalResult expandLoad(vector::LoadOp op, PatternRewriter &rewriter) {
  if (!needsTransfer(op))
    return failure();
  SmallVector<bool> inBounds(op.getVectorType().getRank(), true);
  rewriter.replaceOpWithNewOp<vector::TransferReadOp>(
      op, op.getVectorType(), op.getBase(), op.getIndices(),
      /*padding=*/std::nullopt, ArrayRef(inBounds));
  return success();
}

static LogicalResult expandStore(vector::StoreOp op,
                                 PatternRewriter &rewriter) {
  if (!needsTransfer(op))
    return failure();
  SmallVector<bool> inBounds(op.getVectorType().getRank(), true);
  rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(
      op, op.getValueToStore(), op.getBase(), op.getIndices(),
      ArrayRef(inBounds));
  return success();
}

namespace {
struct ExpandOpsPass : impl::ExpandOpsPassBase<ExpandOpsPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    arith::populateCeilFloorDivExpandOpsPatterns(set);
    arith::populateExpandBFloat16Patterns(set);
    arith::populateExpandF4E2M1Patterns(set);
    arith::populateExpandF8E8M0Patterns(set);
    arith::populateExpandScalingExtTruncPatterns(set);
    set.add(expandClamp).add(expandLoad).add(expandStore);
    set.add(widenBrainFloat<arith::AddFOp>)
        .add(widenBrainFloat<arith::SubFOp>)
        .add(widenBrainFloat<arith::MulFOp>)
        .add(widenBrainFloat<arith::DivFOp>)
        .add(widenBrainFloat<arith::MaximumFOp>)
        .add(widenBrainFloat<arith::MinimumFOp>);
    vector::populateVectorScanLoweringPatterns(set);
    patterns = std::move(set);
    return success();
  }

  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (computesBrainFloat(op) ||
          isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp,
              arith::ExtFOp, arith::TruncFOp, arith::ScalingExtFOp,
              arith::ScalingTruncFOp, math::ClampFOp, vector::ScanOp,
              vector::LoadOp, vector::StoreOp>(op))
        ops.push_back(op);
    });
    if (failed(applyOpPatternsGreedily(
            ops, patterns,
            GreedyRewriteConfig().setStrictness(
                GreedyRewriteStrictness::ExistingAndNewOps))))
      signalPassFailure();
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
} // namespace tenure
