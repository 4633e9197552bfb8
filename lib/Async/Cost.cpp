#include "Async/Cost.h"

#include "Analysis/FlowGraph.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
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
constexpr int mostSubstitutions = 6;
constexpr size_t mostExtents = 6;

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
      if (!cost)
        return std::nullopt;
      total += *cost;
      if (total.extents.size() > mostExtents)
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
        trip = repeat(std::move(trip), LinearForm::ofSize(operand, dimension));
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
        here.add(term.dimension ? LinearForm::ofSize(operand, *term.dimension)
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
    if (depth == mostSubstitutions)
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
      trip = repeat(std::move(trip), LinearForm::ofSize(buffer, dimension));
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
