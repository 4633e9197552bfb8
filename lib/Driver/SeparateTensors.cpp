#include "Driver/PrepareTensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenure {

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
