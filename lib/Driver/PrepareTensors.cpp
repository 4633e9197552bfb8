#include "Driver/PrepareTensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tenure {

static Value createFilled(OpBuilder &builder, Location loc,
                          RankedTensorType type, ValueRange dynamicSizes,
                          Value element) {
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

/// Makes the generic ops that read `constant` use the scalar instead, and drop
/// the operand if the others give the bounds of every loop.
static void inlineIntoGenerics(arith::ConstantOp constant, Value scalar) {
  IRRewriter rewriter(constant.getContext());
  SetVector<Operation *> users(constant->user_begin(), constant->user_end());
  for (Operation *user : users) {
    auto generic = dyn_cast<linalg::GenericOp>(user);
    if (!generic)
      continue;
    for (int64_t index = generic.getNumDpsInputs() - 1; index >= 0; --index) {
      if (generic.getInputs()[index] != constant.getResult())
        continue;
      generic.getBody()->getArgument(index).replaceAllUsesWith(scalar);
      SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
      maps.erase(maps.begin() + index);
      if (maps.empty() ||
          !inversePermutation(concatAffineMaps(maps, user->getContext())))
        continue;
      generic.getInputsMutable().erase(index);
      generic.getBody()->eraseArgument(index);
      generic.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
    }
  }
}

static bool isDestination(OpOperand &use) {
  auto user = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
  return user && user.isDpsInit(&use);
}

/// The op before which to fill a tensor for `use`: as late as possible, to keep
/// the peak low, but outside loops that only read it.
static Operation *getFillPoint(OpOperand &use, Block *home) {
  Operation *user = use.getOwner();
  if (isDestination(use) &&
      !isa<scf::InParallelOp, vector::MaskOp>(user->getParentOp()))
    return user;
  Operation *ancestor = home->findAncestorOpInBlock(*user);
  return ancestor ? ancestor : home->getTerminator();
}

static void expandSplatConstant(arith::ConstantOp constant) {
  auto type = dyn_cast<RankedTensorType>(constant.getType());
  auto splat = dyn_cast<SplatElementsAttr>(constant.getValue());
  if (!type || !splat || !type.getElementType().isSignlessIntOrIndexOrFloat() ||
      !constant->getParentOfType<FunctionOpInterface>())
    return;
  OpBuilder builder(constant);
  Value scalar = arith::ConstantOp::create(builder, constant.getLoc(),
                                           splat.getSplatValue<TypedAttr>());
  inlineIntoGenerics(constant, scalar);

  // A small table costs less than filling one at each call.
  constexpr int64_t smallElements = 256;
  for (OpOperand &use : llvm::make_early_inc_range(constant->getUses())) {
    // A buffer of a constant may be used for as long as the program runs.
    if (isa<bufferization::ToBufferOp>(use.getOwner()) ||
        (type.getNumElements() <= smallElements && !isDestination(use)))
      continue;
    builder.setInsertionPoint(getFillPoint(use, constant->getBlock()));
    use.set(createFilled(builder, use.getOwner()->getLoc(), type, {}, scalar));
  }
  if (constant->use_empty())
    constant.erase();
}

/// Gives each use of `op` its own copy of it; for a fill, only those that
/// write.
static void cloneForEachUse(Operation *op) {
  for (OpOperand &use : llvm::make_early_inc_range(op->getUses())) {
    if (isa<linalg::FillOp>(op) && !isDestination(use))
      continue;
    OpBuilder builder(getFillPoint(use, op->getBlock()));
    Operation *clone = builder.clone(*op);
    clone->setLoc(use.getOwner()->getLoc());
    use.set(clone->getResult(0));
  }
  if (op->use_empty())
    op->erase();
}

static bool dropsRank(Operation *op) {
  auto cast = dyn_cast<tensor::CastOp>(op);
  return cast && cast.getSource().getType().hasRank() &&
         !cast.getType().hasRank();
}

/// An unranked tensor cannot be copied, and bufferization gives up if two calls
/// may write to one. So each gets its own cast, of its own copy.
static void separateUnrankedCasts(ModuleOp module) {
  module.walk([](tensor::CastOp cast) {
    if (dropsRank(cast) && !cast->hasOneUse())
      cloneForEachUse(cast);
  });
  SmallVector<tensor::CastOp> sharing;
  module.walk([&](tensor::CastOp cast) {
    if (dropsRank(cast) &&
        llvm::any_of(cast.getSource().getUsers(), [&](Operation *other) {
          return other != cast && dropsRank(other);
        }))
      sharing.push_back(cast);
  });
  for (tensor::CastOp op : sharing) {
    OpBuilder builder(op);
    op.getSourceMutable().assign(bufferization::AllocTensorOp::create(
        builder, op.getLoc(), cast<RankedTensorType>(op.getSource().getType()),
        ValueRange(), op.getSource()));
  }
}

void separateTensors(ModuleOp module) {
  separateUnrankedCasts(module);
  module.walk(expandSplatConstant);
  // Filling again costs less than copying a shared fill.
  SmallVector<Operation *> sources;
  module.walk([&](linalg::FillOp fill) {
    if (fill->getNumResults() == 1 && !fill->hasOneUse() &&
        fill.getOutputs().front().getDefiningOp<tensor::EmptyOp>())
      sources.push_back(fill);
  });
  module.walk([&](tensor::EmptyOp empty) { sources.push_back(empty); });
  for (Operation *op : sources)
    cloneForEachUse(op);
}

} // namespace tenure
