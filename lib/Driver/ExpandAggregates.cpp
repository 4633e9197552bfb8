#include "Driver/PrepareTensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tenure {

Value createFilled(OpBuilder &builder, Location loc, RankedTensorType type,
                   ValueRange dynamicSizes, Value element) {
  Value empty = tensor::EmptyOp::create(builder, loc, type, dynamicSizes);
  return linalg::FillOp::create(builder, loc, element, empty).getResult(0);
}

/// Stock's decomposition takes only tensors.
static linalg::SoftmaxOp moveToTensors(RewriterBase &rewriter,
                                       linalg::SoftmaxOp op) {
  Location loc = op.getLoc();
  auto type = RankedTensorType::get(op.getInputOperandType().getShape(),
                                    op.getInputOperandType().getElementType());
  Value input = bufferization::ToTensorOp::create(rewriter, loc, type,
                                                  op.getInput(), true);
  Value empty = tensor::EmptyOp::create(
      rewriter, loc, memref::getMixedSizes(rewriter, loc, op.getInput()),
      type.getElementType());
  auto onTensors = linalg::SoftmaxOp::create(rewriter, loc, TypeRange{type},
                                             input, empty, op.getDimension());
  bufferization::MaterializeInDestinationOp::create(
      rewriter, loc, Type(), onTensors->getResult(0), op.getOutput(),
      /*restrict=*/false, /*writable=*/true);
  rewriter.eraseOp(op);
  return onTensors;
}

static LogicalResult expandSoftmax(linalg::SoftmaxOp op,
                                   PatternRewriter &rewriter) {
  if (op.hasPureBufferSemantics())
    op = moveToTensors(rewriter, op);
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (failed(results))
    return failure();
  rewriter.replaceOp(op, *results);
  return success();
}

/// Replaces `op` by a loop that computes each element of `destination` from its
/// indices.
static void replaceByElements(
    RewriterBase &rewriter, Operation *op, Value destination,
    function_ref<Value(OpBuilder &, SmallVector<Value>)> computeElement) {
  int64_t rank = cast<ShapedType>(destination.getType()).getRank();
  rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, destination.getType(), ValueRange(), destination,
      rewriter.getMultiDimIdentityMap(rank),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &body, Location loc, ValueRange) {
        SmallVector<Value> indices;
        for (int64_t dim = 0; dim < rank; ++dim)
          indices.push_back(linalg::IndexOp::create(body, loc, dim));
        linalg::YieldOp::create(body, loc, computeElement(body, indices));
      });
}

/// Stock's lowerings reshape, which takes static sizes.
template <typename Op>
static bool isStatic(Op op) {
  return op.getSourceType().hasStaticShape() &&
         op.getDestType().hasStaticShape() && op.getInnerTiles().empty();
}

static LogicalResult expandPack(linalg::PackOp op, PatternRewriter &rewriter) {
  if (isStatic(op))
    return linalg::lowerPack(rewriter, op);
  Location loc = op.getLoc();
  SmallVector<Value> tiles =
      getValueOrCreateConstantIndexOp(rewriter, loc, op.getMixedTiles());
  auto readSource = [&](OpBuilder &body, SmallVector<Value> packed) -> Value {
    size_t rank = op.getSourceRank();
    SmallVector<Value> indices(ArrayRef(packed).take_front(rank));
    for (auto [position, dim] : llvm::enumerate(op.getOuterDimsPerm()))
      indices[dim] = packed[position];
    Value isInside = arith::ConstantIntOp::create(body, loc, 1, 1);
    for (auto [position, dim] : llvm::enumerate(op.getInnerDimsPos())) {
      indices[dim] = arith::AddIOp::create(
          body, loc,
          arith::MulIOp::create(body, loc, indices[dim], tiles[position]),
          packed[rank + position]);
      Value size = tensor::DimOp::create(body, loc, op.getSource(), dim);
      isInside = arith::AndIOp::create(
          body, loc, isInside,
          arith::CmpIOp::create(body, loc, arith::CmpIPredicate::ult,
                                indices[dim], size));
    }
    if (!op.getPaddingValue())
      return tensor::ExtractOp::create(body, loc, op.getSource(), indices);
    return scf::IfOp::create(
               body, loc, isInside,
               [&](OpBuilder &inside, Location) {
                 Value element = tensor::ExtractOp::create(
                     inside, loc, op.getSource(), indices);
                 scf::YieldOp::create(inside, loc, element);
               },
               [&](OpBuilder &outside, Location) {
                 scf::YieldOp::create(outside, loc, op.getPaddingValue());
               })
        .getResult(0);
  };
  replaceByElements(rewriter, op, op.getDest(), readSource);
  return success();
}

static LogicalResult expandUnpack(linalg::UnPackOp op,
                                  PatternRewriter &rewriter) {
  if (isStatic(op))
    return linalg::lowerUnPack(rewriter, op);
  Location loc = op.getLoc();
  SmallVector<Value> tiles =
      getValueOrCreateConstantIndexOp(rewriter, loc, op.getMixedTiles());
  auto readSource = [&](OpBuilder &body, SmallVector<Value> outer) -> Value {
    SmallVector<Value> inner;
    for (auto [dim, tile] : llvm::zip_equal(op.getInnerDimsPos(), tiles)) {
      inner.push_back(arith::RemUIOp::create(body, loc, outer[dim], tile));
      outer[dim] = arith::DivUIOp::create(body, loc, outer[dim], tile);
    }
    if (!op.getOuterDimsPerm().empty())
      applyPermutationToVector(outer, op.getOuterDimsPerm());
    outer.append(inner);
    return tensor::ExtractOp::create(body, loc, op.getSource(), outer);
  };
  replaceByElements(rewriter, op, op.getDest(), readSource);
  return success();
}

static LogicalResult expandSplat(tensor::SplatOp op,
                                 PatternRewriter &rewriter) {
  if (!op.getInput().getType().isIntOrIndexOrFloat())
    return failure();
  rewriter.replaceOp(op, createFilled(rewriter, op.getLoc(), op.getType(),
                                      op.getDynamicSizes(), op.getInput()));
  return success();
}

/// One-shot bufferization assumes that nothing else names a tensor's buffer.
static void copyIfShared(bufferization::ToTensorOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (op.getRestrict() || !type)
    return;
  OpBuilder builder(op);
  Location loc = op.getLoc();
  Value copy = memref::AllocOp::create(
      builder, loc, memref::getMixedSizes(builder, loc, op.getBuffer()),
      type.getElementType());
  memref::CopyOp::create(builder, loc, op.getBuffer(), copy);
  op.getBufferMutable().assign(copy);
  op.setRestrict(true);
  op.setWritable(true);
}

LogicalResult expandAggregates(ModuleOp module) {
  module.walk(copyIfShared);
  SmallVector<Operation *> aggregates;
  module.walk([&](Operation *op) {
    if (isa<linalg::SoftmaxOp, linalg::PackOp, linalg::UnPackOp, tensor::PadOp,
            tensor::SplatOp>(op))
      aggregates.push_back(op);
  });
  if (aggregates.empty())
    return success();
  RewritePatternSet patterns(module.getContext());
  patterns.add(expandSoftmax)
      .add(expandPack)
      .add(expandUnpack)
      .add(expandSplat);
  linalg::populateDecomposePadPatterns(patterns);
  return applyOpPatternsGreedily(
      aggregates, std::move(patterns),
      GreedyRewriteConfig()
          .setScope(&module.getBodyRegion())
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps));
}

} // namespace tenure
