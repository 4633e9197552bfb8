#include "Polyhedral/NestReader.h"

#include "Analysis/Effects.h"
#include "Dialect/Marks.h"
#include "Polyhedral/Tree.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenure::nest {

/// Of loops and branches; the inner part of a deeper nest is still read.
static constexpr unsigned maxNesting = 24;
/// An else branch is repeated for each constraint that can fail.
static constexpr size_t maxElseCopies = 8;

std::optional<std::vector<Node>> NestReader::read(Operation *op) {
  indices.enterNest(op);
  if (!readOp(op) || hasLostValues)
    return std::nullopt;
  for (Value result : op->getResults())
    if (!append({.kind = Statement::Kind::Export,
                 .location = op->getLoc(),
                 .values = {result}},
                result))
      return std::nullopt;
  return std::move(scope.nodes);
}

bool NestReader::readOps(Block &block) {
  return llvm::all_of(block.without_terminator(),
                      [&](Operation &op) { return readOp(&op); });
}

bool NestReader::readOp(Operation *op) {
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return false;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return readLinalg(structured);
  if (isa<memref::CopyOp>(op))
    return readCopy(op);
  if (isNestKind(op))
    return readLoop(op);
  if (std::optional<SmallVector<Expr>> constraints = readConditions(op))
    return readBranch(op, *constraints);
  if (isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp>(op))
    return readAllocation(op);
  if (op->getNumRegions() == 0 && isMemoryEffectFree(op)) {
    bool dependsOnRead = false;
    for (Value operand : op->getOperands())
      dependsOnRead |= consume(operand);
    for (Value result : op->getResults())
      define(result, dependsOnRead);
    return true;
  }
  return readAccess(op) || readOpaque(op);
}

bool NestReader::readAllocation(Operation *op) {
  if (auto free = dyn_cast<memref::DeallocOp>(op)) {
    auto entry = innerBuffers.find(free.getMemref());
    if (!options.absorbFrees || entry == innerBuffers.end() ||
        free.getMemref().getParentBlock() != op->getBlock())
      return false;
    return model.arrays[entry->second].needsFree = true;
  }
  Value buffer = op->getResult(0);
  std::optional<Array> array = arrays.describe(buffer);
  // Under a guard, the sizes need not make sense for the whole trip.
  if (!array || !array->isLocal || !scope.guards.empty())
    return false;
  array->buffer = nullptr;
  innerBuffers[buffer] = model.addArray(std::move(*array));
  scope.locals.push_back(innerBuffers[buffer]);
  return true;
}

std::optional<SmallVector<NestReader::Range>>
NestReader::readRanges(Operation *op) {
  SmallVector<Range> ranges;
  auto add = [&](std::optional<Expr> lower, std::optional<Expr> upper,
                 std::optional<int64_t> step) {
    if (!lower || !upper || step.value_or(0) <= 0 || *step > (1 << 30))
      return false;
    ranges.push_back(
        {indices.getPreferred(*lower), indices.getPreferred(*upper), *step});
    return true;
  };
  bool isAffine = true;
  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    isAffine = add(indices.readExtreme(loop.getLowerBoundMap(),
                                       loop.getLowerBoundOperands(), false),
                   indices.readExtreme(loop.getUpperBoundMap(),
                                       loop.getUpperBoundOperands(), true),
                   loop.getStepAsInt());
  } else if (auto loop = dyn_cast<affine::AffineParallelOp>(op)) {
    isAffine = loop.getNumResults() == 0;
    for (auto [position, step] : llvm::enumerate(loop.getSteps()))
      isAffine &= add(indices.readExtreme(loop.getLowerBoundMap(position),
                                          loop.getLowerBoundsOperands(), false),
                      indices.readExtreme(loop.getUpperBoundMap(position),
                                          loop.getUpperBoundsOperands(), true),
                      step);
  } else {
    auto bounded = cast<LoopLikeOpInterface>(op);
    auto lowers = *bounded.getLoopLowerBounds();
    auto uppers = *bounded.getLoopUpperBounds();
    auto steps = *bounded.getLoopSteps();
    for (auto [lower, upper, step] : llvm::zip(lowers, uppers, steps))
      isAffine &= add(indices.read(lower), indices.read(upper),
                      getConstantIntValue(step));
    if (auto loop = dyn_cast<scf::ForOp>(op))
      isAffine &=
          !loop.getUnsignedCmp() && loop.getInductionVar().getType().isIndex();
    if (auto loop = dyn_cast<scf::ForallOp>(op))
      isAffine &= !loop.getMapping();
  }
  return isAffine ? std::optional(ranges) : std::nullopt;
}

bool NestReader::readInLoops(Operation *op, ArrayRef<Range> ranges,
                             BodyReader readBody, SmallVector<Expr> positions) {
  if (ranges.empty())
    return readBody(positions) && flush();
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > maxNesting)
    return false;
  Space &space = model.space;
  auto [lower, upper, step] = ranges.front();

  // A loop counts from 0 if it has a step, or is a tile: a short run that
  // starts anywhere. That gives its variable a known range.
  Expr extent = upper - lower;
  if (upper.getTerms().size() == 1 && upper.getTerms()[0].factor == 1)
    if (const Var &bound = space[upper.getTerms()[0].var];
        bound.kind == Var::Kind::Min)
      extent = space.min(bound.operands[0] + upper.getConstant() - lower,
                         bound.operands[1] + upper.getConstant() - lower);
  bool isTile = !lower.isConstant() &&
                space.getRange(extent).high <
                    space.getRange(upper).high - space.getRange(lower).low &&
                space.getRange(extent).high < Space::typicalSize;
  Expr trips = space.ceilDiv(extent, step);
  bool fromZero = step != 1 || isTile;
  Loop loop = createLoop(space, fromZero ? 0 : lower, fromZero ? trips : upper,
                         op->getLoc());
  bool runsOnce = trips == 1 && scope.guards.empty();
  positions.push_back(runsOnce   ? lower
                      : fromZero ? lower + Expr::of(loop.var) * step
                                 : Expr::of(loop.var));

  Scope outer = std::exchange(scope, {});
  bool isRead = readInLoops(op, ranges.drop_front(), readBody, positions);
  Scope inner = std::exchange(scope, std::move(outer));
  if (inner.nodes.empty())
    return isRead;
  if (runsOnce) {
    llvm::move(inner.nodes, std::back_inserter(scope.nodes));
    llvm::append_range(scope.locals, inner.locals);
    return isRead;
  }
  loop.body = std::move(inner.nodes);
  loop.locals = std::move(inner.locals);
  loop.isDeclaredParallel =
      isa<scf::ParallelOp, scf::ForallOp, affine::AffineParallelOp>(op) &&
      op->getNumResults() == 0;
  if (auto warmUp = op->getAttrOfType<IntegerAttr>(warmUpAttrName))
    loop.warmUp = warmUp.getInt();
  scope.nodes.push_back({std::move(loop), scope.guards});
  return isRead;
}

bool NestReader::readLoop(Operation *op) {
  std::optional<SmallVector<Range>> ranges = readRanges(op);
  if (!ranges)
    return false;
  auto loop = cast<LoopLikeOpInterface>(op);
  Block &body = op->getRegion(0).front();
  SmallVector<ArrayId> carried;
  for (auto [result, initial] : llvm::zip(op->getResults(), loop.getInits())) {
    std::optional<ArrayId> total = createRegister(result);
    if (!total || !store(initial, {{*total}}, op->getLoc()))
      return false;
    carried.push_back(*total);
  }
  auto readBody = [&](ArrayRef<Expr> positions) {
    for (auto [index, position] : llvm::zip(body.getArguments(), positions))
      indices.bind(index, position);
    for (auto [value, total] :
         llvm::zip(body.getArguments().drop_front(positions.size()), carried))
      defineLoad(value, {{total}});
    if (!readOps(body))
      return false;
    Operation *end = body.getTerminator();
    if (isa<scf::ReduceOp>(end))
      return readReductions(end, carried);
    return llvm::all_of(llvm::zip(end->getOperands(), carried), [&](auto pair) {
      return store(std::get<0>(pair), {{std::get<1>(pair)}}, end->getLoc());
    });
  };
  return carried.size() == op->getNumResults() && flush() &&
         readInLoops(op, *ranges, readBody);
}

bool NestReader::readReductions(Operation *reduce, ArrayRef<ArrayId> totals) {
  for (auto [term, region, total] :
       llvm::zip(reduce->getOperands(), reduce->getRegions(), totals)) {
    Block &combiner = region.front();
    std::optional<ArrayId> part = createRegister(combiner.getArgument(1));
    if (!part || !store(term, {{*part}}, reduce->getLoc()))
      return false;
    defineLoad(combiner.getArgument(0), {{total}});
    if (!readOps(combiner) || !store(combiner.getTerminator()->getOperand(0),
                                     {{total}}, reduce->getLoc()))
      return false;
  }
  return true;
}

bool NestReader::readLinalg(linalg::LinalgOp op) {
  if (!op.hasPureBufferSemantics() || !flush())
    return false;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<SmallVector<Expr>> sizes(op.getNumLoops());
  for (auto [operand, map] : llvm::zip(op->getOperands(), maps)) {
    if (map.getNumSymbols() ||
        (map.getNumResults() && !isa<MemRefType>(operand.getType())))
      return false;
    for (auto [dimension, result] : llvm::enumerate(map.getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(result))
        if (std::optional<Expr> size = indices.readSize(operand, dimension))
          sizes[loop.getPosition()].push_back(*size);
  }
  SmallVector<Range> ranges;
  for (ArrayRef<Expr> equal : sizes) {
    if (equal.empty())
      return false;
    ranges.push_back({0, indices.unify(equal, /*remember=*/depth == 0)});
  }
  return readInLoops(op, ranges, [&](ArrayRef<Expr> positions) {
    auto locate = [&](OpOperand &operand) -> std::optional<Address> {
      auto subscripts =
          indices.readAll(maps[operand.getOperandNumber()], positions);
      return subscripts ? getAddress(operand.get(), *subscripts) : std::nullopt;
    };
    for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
      indices.bind(index, positions[index.getDim()]);
    for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
      BlockArgument argument = op.getMatchingBlockArgument(operand);
      if (!isBuffer(operand->get()) || argument.use_empty())
        continue;
      std::optional<Address> source = locate(*operand);
      if (!source)
        return false;
      defineLoad(argument, std::move(*source));
    }
    if (!readOps(*op.getBlock()))
      return false;
    for (auto [value, output] :
         llvm::zip(op.getBlock()->getTerminator()->getOperands(),
                   op.getDpsInitsMutable())) {
      std::optional<Address> target = locate(output);
      if (!target || !store(value, *target, op.getLoc()))
        return false;
    }
    return true;
  });
}

bool NestReader::readCopy(Operation *op) {
  auto copy = cast<memref::CopyOp>(op);
  auto type = dyn_cast<MemRefType>(copy.getSource().getType());
  if (!type || !isa<MemRefType>(copy.getTarget().getType()) || !flush())
    return false;

  SmallVector<Range> ranges;
  for (int64_t dimension = 0; dimension < type.getRank(); ++dimension) {
    std::optional<Expr> from = indices.readSize(copy.getSource(), dimension),
                        to = indices.readSize(copy.getTarget(), dimension);
    if (!from || !to)
      return false;
    ranges.push_back({0, indices.unify({*from, *to}, /*remember=*/depth == 0)});
  }
  return readInLoops(op, ranges, [&](ArrayRef<Expr> positions) {
    SmallVector<Expr, 2> subscripts(positions);
    std::optional<Address> from = getAddress(copy.getSource(), subscripts),
                           to = getAddress(copy.getTarget(), subscripts);
    if (!from || !to)
      return false;
    // Bufferization leaves copies of a slice to itself.
    if (to->access != from->access)
      scope.nodes.push_back(
          createCopy(model, to->access, from->access, op->getLoc()));
    return true;
  });
}

bool NestReader::readCondition(Value condition,
                               SmallVector<Expr> &constraints) {
  if (auto both = condition.getDefiningOp<arith::AndIOp>())
    return both.getLhs() != both.getRhs() &&
           constraints.size() < maxElseCopies &&
           both.getRhs().getDefiningOp<arith::CmpIOp>() &&
           readCondition(both.getRhs(), constraints) &&
           readCondition(both.getLhs(), constraints);
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare || !compare.getLhs().getType().isIndex())
    return false;
  std::optional<Expr> left = indices.read(compare.getLhs()),
                      right = indices.read(compare.getRhs());
  if (!left || !right)
    return false;
  using enum arith::CmpIPredicate;
  arith::CmpIPredicate kind = compare.getPredicate();
  // A difference of arbitrary symbols could wrap around; loop positions cannot.
  Space &space = model.space;
  Interval both = space.getRange(*left) | space.getRange(*right);
  bool isUnsigned = llvm::is_contained({ult, ule, ugt, uge}, kind);
  if (kind == ne || (isUnsigned && both.low < 0) ||
      !space.anyLeaf(*left - *right, [&](VarId var) {
        return space[var].kind == Var::Kind::Loop;
      }))
    return false;
  if (llvm::is_contained({eq, sge, uge, sgt, ugt}, kind))
    constraints.push_back(*left - *right - (kind == sgt || kind == ugt));
  if (llvm::is_contained({eq, sle, ule, slt, ult}, kind))
    constraints.push_back(*right - *left - (kind == slt || kind == ult));
  return true;
}

std::optional<SmallVector<Expr>> NestReader::readConditions(Operation *branch) {
  SmallVector<Expr> constraints;
  if (auto plain = dyn_cast<scf::IfOp>(branch))
    return readCondition(plain.getCondition(), constraints)
               ? std::optional(constraints)
               : std::nullopt;
  auto affine = dyn_cast<affine::AffineIfOp>(branch);
  auto operands = affine ? indices.readAll(affine.getOperands()) : std::nullopt;
  if (!operands)
    return std::nullopt;
  IntegerSet set = affine.getIntegerSet();
  for (auto [constraint, isEquality] :
       llvm::zip(set.getConstraints(), set.getEqFlags())) {
    std::optional<Expr> expr =
        indices.read(constraint, *operands, set.getNumDims());
    if (!expr)
      return std::nullopt;
    constraints.push_back(*expr);
    if (isEquality)
      constraints.push_back(*expr * -1);
  }
  return constraints;
}

bool NestReader::readBranch(Operation *op, ArrayRef<Expr> constraints) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  SmallVector<ArrayId> results;
  for (Value result : op->getResults())
    if (std::optional<ArrayId> holder = createRegister(result))
      results.push_back(*holder);
  if (depth > maxNesting || results.size() != op->getNumResults() || !flush())
    return false;
  auto readRegion = [&](Region &region, ArrayRef<Expr> guards) {
    llvm::SaveAndRestore outerGuards(scope.guards);
    llvm::append_range(scope.guards, guards);
    Operation *end = region.front().getTerminator();
    return scope.guards.size() <= maxElseCopies && readOps(region.front()) &&
           llvm::all_of(llvm::zip(end->getOperands(), results),
                        [&](auto pair) {
                          return store(std::get<0>(pair), {{std::get<1>(pair)}},
                                       end->getLoc());
                        }) &&
           flush();
  };
  if (!readRegion(op->getRegion(0), constraints))
    return false;
  if (op->getRegion(1).empty())
    return true;

  // The else branch runs when some constraint is the first to fail.
  size_t first = scope.nodes.size(), outerCount = scope.guards.size();
  if (!readRegion(op->getRegion(1), constraints))
    return false;
  std::vector<Node> otherwise(scope.nodes.begin() + first, scope.nodes.end());
  scope.nodes.erase(scope.nodes.begin() + first, scope.nodes.end());
  for (size_t failing = 0; failing < constraints.size(); ++failing)
    for (Node node : otherwise) {
      Expr *own = node.guards.begin() + outerCount;
      own[failing] = constraints[failing] * -1 - 1;
      node.guards.erase(own + failing + 1, own + constraints.size());
      scope.nodes.push_back(std::move(node));
    }
  return true;
}

} // namespace tenure::nest
