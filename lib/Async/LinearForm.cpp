#include "Async/LinearForm.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// Beyond this depth, a value is a term of its own.
constexpr int deepestExpression = 6;

/// Wraps on overflow, as the program's own arithmetic does.
static int64_t multiplyAdd(int64_t sum, int64_t left, int64_t right) {
  return uint64_t(sum) + uint64_t(left) * uint64_t(right);
}

LinearForm &LinearForm::add(const LinearForm &other, int64_t factor) {
  constant = multiplyAdd(constant, other.constant, factor);
  for (const Term &term : other.terms) {
    Term *same = llvm::find_if(terms, [&](const Term &known) {
      return known.value == term.value && known.dimension == term.dimension;
    });
    if (same == terms.end())
      same = &terms.emplace_back(Term{term.value, term.dimension, 0});
    same->factor = multiplyAdd(same->factor, term.factor, factor);
  }
  llvm::erase_if(terms, [](const Term &term) { return term.factor == 0; });
  return *this;
}

static LinearForm getTerm(Value value, std::optional<unsigned> dimension) {
  if (auto load = value.getDefiningOp<async::RuntimeLoadOp>())
    value = load.getStorage();
  return {0, {{value, dimension, 1}}};
}

static LinearForm linearize(OpFoldResult integer, int depth);

static LinearForm linearizeSize(Value buffer, unsigned dimension, int depth) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || depth == deepestExpression)
    return getTerm(buffer, dimension);
  if (!type.isDynamicDim(dimension))
    return {type.getDimSize(dimension), {}};
  if (auto alloc = buffer.getDefiningOp<memref::AllocOp>())
    return linearize(alloc.getMixedSizes()[dimension], depth + 1);
  if (auto cast = buffer.getDefiningOp<memref::CastOp>();
      cast && isa<MemRefType>(cast.getSource().getType()))
    return linearizeSize(cast.getSource(), dimension, depth + 1);
  if (auto view = buffer.getDefiningOp<memref::SubViewOp>();
      view && view.getSourceType().getRank() == type.getRank())
    return linearize(view.getMixedSizes()[dimension], depth + 1);
  return getTerm(buffer, dimension);
}

static std::optional<LinearForm> linearize(AffineExpr expression, AffineMap map,
                                           ValueRange operands, int depth) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return LinearForm{constant.getValue(), {}};
  if (auto dim = dyn_cast<AffineDimExpr>(expression))
    return linearize(operands[dim.getPosition()], depth);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return linearize(operands[map.getNumDims() + symbol.getPosition()], depth);
  auto binary = cast<AffineBinaryOpExpr>(expression);
  auto left = linearize(binary.getLHS(), map, operands, depth);
  auto right = linearize(binary.getRHS(), map, operands, depth);
  if (left && right && binary.getKind() == AffineExprKind::Add)
    return left->add(*right);
  if (left && right && binary.getKind() == AffineExprKind::Mul &&
      right->terms.empty())
    return LinearForm().add(*left, right->constant);
  return std::nullopt;
}

static LinearForm linearize(OpFoldResult integer, int depth) {
  if (std::optional<int64_t> constant = getConstantIntValue(integer))
    return {*constant, {}};
  auto value = cast<Value>(integer);
  Operation *op = value.getDefiningOp();
  if (!op || depth == deepestExpression)
    return getTerm(value, std::nullopt);
  auto operand = [&](unsigned index) {
    return linearize(op->getOperand(index), depth + 1);
  };
  if (isa<arith::IndexCastOp>(op))
    return operand(0);
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return operand(0).add(operand(1), isa<arith::AddIOp>(op) ? 1 : -1);
  if (isa<arith::MulIOp>(op))
    for (unsigned side : {0, 1})
      if (auto factor = getConstantIntValue(op->getOperand(side)))
        return LinearForm().add(operand(1 - side), *factor);
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    if (auto form = linearize(apply.getMap().getResult(0), apply.getMap(),
                              op->getOperands(), depth + 1))
      return *form;
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    auto type = dyn_cast<MemRefType>(dim.getSource().getType());
    std::optional<int64_t> index = dim.getConstantIndex();
    if (type && index && *index >= 0 && *index < type.getRank())
      return linearizeSize(dim.getSource(), *index, depth + 1);
  }
  return getTerm(value, std::nullopt);
}

LinearForm LinearForm::of(Value integer) { return linearize(integer, 0); }

LinearForm LinearForm::ofSize(Value buffer, unsigned dimension) {
  return linearizeSize(buffer, dimension, 0);
}

Value LinearForm::evaluate(ImplicitLocOpBuilder &builder,
                           function_ref<Value(Value)> map) const {
  Value sum = arith::ConstantIndexOp::create(builder, constant);
  for (const Term &term : terms) {
    Value value = map(term.value);
    if (auto type = dyn_cast<async::ValueType>(value.getType()))
      value = async::RuntimeLoadOp::create(builder, type.getValueType(), value);
    if (term.dimension)
      value = memref::DimOp::create(builder, value, *term.dimension);
    else if (!value.getType().isIndex())
      value =
          arith::IndexCastOp::create(builder, builder.getIndexType(), value);
    value = builder.createOrFold<arith::MulIOp>(
        value, arith::ConstantIndexOp::create(builder, term.factor));
    sum = builder.createOrFold<arith::AddIOp>(value, sum);
  }
  return sum;
}

std::optional<std::pair<LinearForm, int64_t>> getSpan(Operation *loop) {
  if (auto op = dyn_cast<scf::ForOp>(loop); op && !op.getUnsignedCmp())
    return {{LinearForm::of(op.getUpperBound())
                 .add(LinearForm::of(op.getLowerBound()), -1),
             getConstantIntValue(op.getStep()).value_or(0)}};
  auto op = dyn_cast<affine::AffineForOp>(loop);
  if (!op)
    return std::nullopt;
  auto getBound = [](AffineMap map, ValueRange operands) {
    return map.getNumResults() == 1
               ? linearize(map.getResult(0), map, operands, 0)
               : std::nullopt;
  };
  auto lower = getBound(op.getLowerBoundMap(), op.getLowerBoundOperands());
  auto upper = getBound(op.getUpperBoundMap(), op.getUpperBoundOperands());
  if (!lower || !upper)
    return std::nullopt;
  return {{upper->add(*lower, -1), op.getStepAsInt()}};
}

std::optional<LinearForm> getTripCount(Operation *loop) {
  auto span = getSpan(loop);
  if (!span || span->second < 1)
    return std::nullopt;
  auto &[distance, step] = *span;
  if (distance.terms.empty())
    return LinearForm{llvm::divideCeilSigned(distance.constant, step), {}};
  return step == 1 ? std::optional(distance) : std::nullopt;
}

} // namespace tenure
