#include "Planning/EntryCondition.h"

#include "Analysis/Effects.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tenure {

/// Whether running `op` one more time, just before its turn, changes nothing.
static bool isRepeatable(Operation &op) {
  OpEffects effects = getOwnEffects(&op);
  return !op.getNumRegions() && !effects.observable &&
         llvm::all_of(effects.onBuffers, [](BufferEffect effect) {
           return effect.kind == EffectKind::Read;
         });
}

EntryCondition::EntryCondition(Block &block) : block(block) {
  Operation *op = block.getParentOp();
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (&block == loop.getBeforeBody())
      kind = Kind::Always;
    else if (llvm::all_of(loop.getBeforeBody()->without_terminator(),
                          isRepeatable))
      kind = Kind::Computed;
  } else if (isa<scf::ForOp, affine::AffineForOp>(op)) {
    auto loop = cast<LoopLikeOpInterface>(op);
    auto getConstant = [](std::optional<OpFoldResult> bound) {
      return bound ? getConstantIntValue(*bound) : std::nullopt;
    };
    std::optional<int64_t> lower = getConstant(loop.getSingleLowerBound());
    std::optional<int64_t> upper = getConstant(loop.getSingleUpperBound());
    kind = lower >= 0 && lower < upper ? Kind::Always : Kind::Computed;
  } else if (isa<scf::IfOp>(op)) {
    kind = Kind::Computed;
  }
}

static Value emitCondition(OpBuilder &builder, affine::AffineForOp loop) {
  auto expand = [&](AffineMap map, ValueRange operands) {
    return llvm::map_to_vector(map.getResults(), [&](AffineExpr bound) {
      return affine::expandAffineExpr(builder, loop.getLoc(), bound,
                                      operands.take_front(map.getNumDims()),
                                      operands.drop_front(map.getNumDims()));
    });
  };
  Value all = arith::ConstantIntOp::create(builder, loop.getLoc(), 1, 1);
  SmallVector<Value> uppers =
      expand(loop.getUpperBoundMap(), loop.getUpperBoundOperands());
  for (Value lower :
       expand(loop.getLowerBoundMap(), loop.getLowerBoundOperands()))
    for (Value upper : uppers)
      all = builder.createOrFold<arith::AndIOp>(
          loop.getLoc(),
          arith::CmpIOp::create(builder, loop.getLoc(),
                                arith::CmpIPredicate::slt, lower, upper),
          all);
  return all;
}

static Value emitCondition(OpBuilder &builder, Block &block) {
  Operation *op = block.getParentOp();
  if (auto loop = dyn_cast<affine::AffineForOp>(op))
    return emitCondition(builder, loop);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return arith::CmpIOp::create(builder, op->getLoc(),
                                 loop.getUnsignedCmp()
                                     ? arith::CmpIPredicate::ult
                                     : arith::CmpIPredicate::slt,
                                 loop.getLowerBound(), loop.getUpperBound());
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    IRMapping firstTrip;
    firstTrip.map(loop.getBeforeArguments(), loop.getInits());
    for (Operation &test : loop.getBeforeBody()->without_terminator())
      builder.clone(test, firstTrip);
    return firstTrip.lookupOrDefault(loop.getConditionOp().getCondition());
  }
  auto branch = cast<scf::IfOp>(op);
  if (&block == branch.thenBlock())
    return branch.getCondition();
  return arith::XOrIOp::create(
      builder, op->getLoc(), branch.getCondition(),
      arith::ConstantIntOp::create(builder, op->getLoc(), 1, 1));
}

Value EntryCondition::get() {
  assert(kind == Kind::Computed && "there is no condition to emit");
  if (!condition) {
    OpBuilder builder(block.getParentOp());
    condition = emitCondition(builder, block);
  }
  return condition;
}

Value EntryCondition::guard(OpBuilder &builder, Value size) {
  if (isAlways())
    return size;
  Value runs = get();
  Value zero = arith::ConstantIndexOp::create(builder, size.getLoc(), 0);
  return arith::SelectOp::create(builder, size.getLoc(), runs, size, zero);
}

} // namespace tenure
