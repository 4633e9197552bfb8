#include "Async/Cost.h"

#include "Analysis/FlowGraph.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "tenure/Dialect/Tenure.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace tenure {

/// Limits that keep the analysis, and the tests that it leads to, small.
constexpr int deepestExpression = 6;
constexpr size_t mostExtents = 6;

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

/// The distance between the bounds of `loop`, and its step or else 0.
static std::optional<std::pair<LinearForm, int64_t>> getSpan(Operation *loop) {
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

Cost &Cost::operator+=(const Cost &other) {
  if (coefficients.size() < other.coefficients.size())
    coefficients.resize(other.coefficients.size());
  for (auto [mine, theirs] : llvm::zip(coefficients, other.coefficients))
    mine += theirs;
  for (const LinearForm &extent : other.extents)
    if (!llvm::is_contained(extents, extent))
      extents.push_back(extent);
  return *this;
}

std::optional<int64_t> Cost::getLargestExtent(double budget) const {
  auto fits = [&](int64_t n) {
    double total = 0;
    for (double coefficient : llvm::reverse(coefficients))
      total = total * n + coefficient;
    return total <= budget;
  };
  int64_t largest = 0;
  for (int64_t step = 1 << 20; step; step /= 2)
    if (fits(largest + step))
      largest += step;
  return largest ? std::optional(largest) : std::nullopt;
}

DenseSet<Block *> getRepeatedBlocks(Region &region) {
  DenseSet<Block *> blocks;
  if (region.empty() || region.hasOneBlock())
    return blocks;
  for (auto scc = llvm::scc_begin(&region); !scc.isAtEnd(); ++scc)
    if (scc.hasCycle())
      blocks.insert_range(*scc);
  return blocks;
}

/// The cost of an op without regions that works on values, not whole buffers.
static std::optional<double> getLeafCost(Operation &op) {
  StringRef dialect = op.getName().getDialectNamespace();
  if (!llvm::is_contained({"affine", "arith", "async", "builtin", "cf",
                           "complex", "func", "index", "linalg", "math",
                           "memref", "scf", "tenure", "ub", "vector"},
                          dialect) ||
      isa<vector::PrintOp, memref::ReallocOp, CallOpInterface>(op) ||
      (dialect == "linalg" && !isa<linalg::YieldOp, linalg::IndexOp>(op)))
    return std::nullopt;
  if (op.hasTrait<OpTrait::ConstantLike>())
    return 0;
  // A stack buffer costs room on the stack that the task runs on.
  if (auto alloca = dyn_cast<memref::AllocaOp>(op)) {
    if (!alloca.getType().hasStaticShape())
      return std::nullopt;
    return alloca.getType().getNumElements() / 2.0;
  }
  double registers = 1;
  for (Type type :
       llvm::concat<Type>(op.getOperandTypes(), op.getResultTypes()))
    if (auto vector = dyn_cast<VectorType>(type))
      registers = std::max(registers, vector.getNumElements() / 8.0);
  if (isa<vector::ContractionOp>(op))
    return registers * registers * 8;
  bool isSlow = dialect == "math" || dialect == "tenure" ||
                isa<memref::AllocOp, memref::DeallocOp, memref::AtomicRMWOp,
                    arith::DivSIOp, arith::DivUIOp, arith::DivFOp,
                    arith::RemSIOp, arith::RemUIOp, arith::RemFOp>(op);
  return registers * (isSlow ? 20 : 1);
}

/// Values that `value` does not exceed, or with `above` false, fall below.
static SmallVector<Value, 2> getLimits(Value value, bool above) {
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return {above ? loop.getUpperBound() : loop.getLowerBound()};
  Operation *op = value.getDefiningOp();
  if (above ? isa_and_present<arith::MinSIOp>(op)
            : isa_and_present<arith::MaxSIOp>(op))
    return op->getOperands();
  return {};
}

namespace {
struct Estimator {
  /// The bound that the body declares, if it can still be read.
  std::optional<Cost> getDeclaredCost() {
    for (WorkOp work : body.getOps<WorkOp>()) {
      Cost cost;
      cost.coefficients.assign(work.getCoefficients());
      for (Value extent : work.getExtents())
        cost.extents.push_back(LinearForm::of(extent));
      if (llvm::all_of(cost.extents, [&](const LinearForm &extent) {
            return isKnownOnEntry(extent);
          }))
        return cost;
    }
    return std::nullopt;
  }

  std::optional<Cost> getCost(Region &region) {
    if (!getRepeatedBlocks(region).empty())
      return std::nullopt;
    Cost total;
    for (Operation &op : region.getOps()) {
      std::optional<Cost> cost = getCost(op);
      if (!cost || (total += *cost).extents.size() > mostExtents)
        return std::nullopt;
    }
    return total;
  }

  std::optional<Cost> getCost(Operation &op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      return getCost(call);
    if (auto copy = dyn_cast<memref::CopyOp>(op))
      return repeatOver(Cost(0.5), copy.getSource());
    if (op.getNumRegions() == 0)
      return getLeafCost(op);

    std::optional<Cost> trip = Cost(1);
    for (Region &region : op.getRegions()) {
      std::optional<Cost> cost = getCost(region);
      if (!cost)
        return std::nullopt;
      *trip += *cost;
    }
    if (isSelection(&op))
      return trip;
    if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op)) {
      for (unsigned loop : llvm::seq(linalgOp.getNumLoops())) {
        Value operand;
        unsigned dimension = 0;
        if (failed(linalgOp.mapIterationSpaceDimToOperandDim(loop, operand,
                                                             dimension)) ||
            !isa<MemRefType>(operand.getType()))
          return std::nullopt;
        trip = repeat(std::move(trip), linearizeSize(operand, dimension, 0));
      }
      return trip;
    }
    auto span = getSpan(&op);
    if (span && llvm::any_of(op.getRegion(0).front(), startsTask))
      return trip;
    if (!span)
      return std::nullopt;
    return repeat(std::move(trip), span->first, span->second);
  }

  std::optional<Cost> getCost(func::CallOp call) {
    std::optional<Cost> cost = getCalleeCost(call);
    if (!cost)
      return std::nullopt;
    for (LinearForm &extent : cost->extents) {
      LinearForm here{extent.constant, {}};
      for (const LinearForm::Term &term : extent.terms) {
        Value operand =
            call.getOperand(cast<BlockArgument>(term.value).getArgNumber());
        here.add(term.dimension ? linearizeSize(operand, *term.dimension, 0)
                                : LinearForm::of(operand),
                 term.factor);
      }
      std::optional<LinearForm> bound = getUpperBound(here);
      if (!bound)
        return std::nullopt;
      extent = *bound;
    }
    return *cost += 1;
  }

  bool isKnownOnEntry(Value value) const {
    return !body.isAncestor(value.getParentRegion()) ||
           (isa<BlockArgument>(value) &&
            value.getParentBlock() == &body.front());
  }

  bool isKnownOnEntry(const LinearForm &form) const {
    return llvm::all_of(form.terms, [&](const LinearForm::Term &term) {
      return isKnownOnEntry(term.value);
    });
  }

  /// A form that is known on entry and at least `form`, if one is found. Minima
  /// go before loop counters, which may then cancel: min(i + 8, n) - i <= 8.
  std::optional<LinearForm> getUpperBound(const LinearForm &form,
                                          int depth = 0) const {
    const LinearForm::Term *unknown = nullptr;
    for (const LinearForm::Term &term : form.terms)
      if (!isKnownOnEntry(term.value) &&
          (!unknown || term.value.getDefiningOp()))
        unknown = &term;
    if (!unknown)
      return form;
    if (depth == deepestExpression)
      return std::nullopt;

    std::optional<LinearForm> best;
    for (Value limit : getLimits(unknown->value, unknown->factor > 0)) {
      LinearForm replaced = form;
      replaced.add({0, {*unknown}}, -1)
          .add(LinearForm::of(limit), unknown->factor);
      std::optional<LinearForm> bound = getUpperBound(replaced, depth + 1);
      if (bound && (!best || bound->terms.size() < best->terms.size()))
        best = bound;
    }
    return best;
  }

  std::optional<Cost> repeat(std::optional<Cost> trip,
                             const LinearForm &distance, int64_t step = 1) {
    std::optional<LinearForm> bound = getUpperBound(distance);
    if (!trip || !bound)
      return std::nullopt;
    Cost once = *trip;
    double factor = 1.0 / std::max<int64_t>(step, 1);
    if (bound->terms.empty()) {
      factor = std::ceil(factor * std::max<int64_t>(bound->constant, 0));
    } else {
      trip->coefficients.insert(trip->coefficients.begin(), 0);
      once.extents.push_back(*bound);
    }
    for (double &coefficient : trip->coefficients)
      coefficient *= factor;
    // A last, partial step is a whole trip.
    if (bound->terms.empty() || step <= 1)
      once.coefficients.clear();
    return *trip += once;
  }

  std::optional<Cost> repeatOver(std::optional<Cost> trip, Value buffer) {
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (!type)
      return std::nullopt;
    for (unsigned dimension : llvm::seq<unsigned>(type.getRank()))
      trip = repeat(std::move(trip), linearizeSize(buffer, dimension, 0));
    return trip;
  }

  Region &body;
  function_ref<bool(Operation &)> startsTask;
  function_ref<std::optional<Cost>(func::CallOp)> getCalleeCost;
};
} // namespace

std::optional<Cost>
estimateCost(Region &body, function_ref<bool(Operation &)> startsTask,
             function_ref<std::optional<Cost>(func::CallOp)> getCalleeCost) {
  Estimator estimator{body, startsTask, getCalleeCost};
  std::optional<Cost> declared = estimator.getDeclaredCost();
  return declared ? declared : estimator.getCost(body);
}

} // namespace tenure
