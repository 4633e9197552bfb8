#include "tenure/Driver/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_PREPARETOSAPASS
#include "tenure/Driver/Passes.h.inc"

static LogicalResult lowerBooleanCast(tosa::CastOp op,
                                      PatternRewriter &rewriter) {
  TensorType from = op.getInput().getType(), to = op.getType();
  // Only constants are folded, and those have static shapes.
  if (!from.hasStaticShape() || from.clone(to.getElementType()) != to)
    return failure();
  if (from.getElementType().isInteger(1) &&
      isa<FloatType>(to.getElementType())) {
    rewriter.replaceOpWithNewOp<arith::UIToFPOp>(op, to, op.getInput());
    return success();
  }
  if (!isa<FloatType>(from.getElementType()) ||
      !to.getElementType().isInteger(1))
    return failure();
  Value zero = arith::ConstantOp::create(rewriter, op.getLoc(),
                                         rewriter.getZeroAttr(from));
  rewriter.replaceOpWithNewOp<arith::CmpFOp>(op, arith::CmpFPredicate::UNE,
                                             op.getInput(), zero);
  return success();
}

namespace {
struct PrepareTosaPass : impl::PrepareTosaPassBase<PrepareTosaPass> {
  void runOnOperation() override {
    if (!getContext().getLoadedDialect<tosa::TosaDialect>())
      return;
    RewritePatternSet patterns(&getContext());
    patterns.add(lowerBooleanCast);
    tosa::populateTosaDecomposeTransposeConv(&getContext(), patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
} // namespace tenure
