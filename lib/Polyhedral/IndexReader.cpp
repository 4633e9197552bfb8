#include "Polyhedral/IndexReader.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenure::nest {

/// How far definitions and views are followed.
static constexpr unsigned maxDepth = 24;
/// Larger numbers could wrap around, and more parts would cost too much time.
static constexpr int64_t maxMagnitude = int64_t(1) << 40;
static constexpr int maxParts = 48;

static bool isManageable(const Space &space, const Expr &expr, int &parts) {
  auto isSmall = [](int64_t n) {
    return -maxMagnitude < n && n < maxMagnitude;
  };
  return isSmall(expr.getConstant()) &&
         llvm::all_of(expr.getTerms(), [&](Expr::Term term) {
           parts += 1;
           return parts <= maxParts && isSmall(term.factor) &&
                  llvm::all_of(space[term.var].operands, [&](const Expr &part) {
                    return isManageable(space, part, parts);
                  });
         });
}

static std::optional<Expr> ifManageable(const Space &space,
                                        std::optional<Expr> expr) {
  int parts = 0;
  return expr && isManageable(space, *expr, parts) ? expr : std::nullopt;
}

static std::optional<Expr> multiply(const Expr &left, const Expr &right) {
  if (!left.isConstant() && !right.isConstant())
    return std::nullopt;
  const Expr &scaled = left.isConstant() ? right : left;
  int64_t factor = (left.isConstant() ? left : right).getConstant(), product;
  bool wraps = llvm::MulOverflow(scaled.getConstant(), factor, product);
  for (Expr::Term term : scaled.getTerms())
    wraps |= llvm::MulOverflow(term.factor, factor, product);
  return wraps ? std::nullopt : std::optional(scaled * factor);
}

bool IndexReader::isOuter(Value value) const {
  return !nest->isAncestor(value.getParentBlock()->getParentOp());
}

std::optional<Expr> IndexReader::read(OpFoldResult index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    if (std::optional<Expr> expr = ifManageable(space, *constant))
      return expr;
  auto value = dyn_cast<Value>(index);
  if (!value || !value.getType().isIndex())
    return std::nullopt;
  if (auto entry = known.find(value); entry != known.end())
    return entry->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  std::optional<Expr> expr;
  if (depth < maxDepth)
    expr = ifManageable(space, readDefinition(value));
  if (!expr && isOuter(value))
    expr = space.getSymbol(value);
  return known[value] = expr;
}

std::optional<Expr> IndexReader::readDefinition(Value index) {
  Operation *op = index.getDefiningOp();
  if (!op)
    return std::nullopt;
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return readExtreme(apply.getAffineMap(), op->getOperands(), true);
  if (auto min = dyn_cast<affine::AffineMinOp>(op))
    return readExtreme(min.getMap(), op->getOperands(), true);
  if (auto max = dyn_cast<affine::AffineMaxOp>(op))
    return readExtreme(max.getMap(), op->getOperands(), false);
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    std::optional<int64_t> position = dim.getConstantIndex();
    auto type = dyn_cast<MemRefType>(dim.getSource().getType());
    if (!position || !type || *position < 0 || *position >= type.getRank())
      return std::nullopt;
    return readSize(dim.getSource(), *position);
  }
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::MinSIOp,
           arith::MaxSIOp, arith::DivUIOp, arith::DivSIOp, arith::RemUIOp,
           arith::RemSIOp>(op))
    return std::nullopt;
  std::optional<Expr> left = read(op->getOperand(0)),
                      right = read(op->getOperand(1));
  if (!left || !right)
    return std::nullopt;
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return isa<arith::AddIOp>(op) ? *left + *right : *left - *right;
  if (isa<arith::MulIOp>(op))
    return multiply(*left, *right);
  if (isa<arith::MinSIOp>(op))
    return space.min(*left, *right);
  if (isa<arith::MaxSIOp>(op))
    return space.max(*left, *right);
  // Every kind of division rounds down where nothing is negative.
  int64_t divisor = right->getConstant();
  if (!right->isConstant() || divisor <= 0 || space.getRange(*left).low < 0)
    return std::nullopt;
  return isa<arith::DivUIOp, arith::DivSIOp>(op)
             ? space.floorDiv(*left, divisor)
             : space.mod(*left, divisor);
}

std::optional<Expr> IndexReader::read(AffineExpr expr, ArrayRef<Expr> operands,
                                      unsigned dimensionCount) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return ifManageable(space, constant.getValue());
  if (auto dimension = dyn_cast<AffineDimExpr>(expr))
    return operands[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[dimensionCount + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Expr> left = read(binary.getLHS(), operands, dimensionCount),
                      right = read(binary.getRHS(), operands, dimensionCount);
  if (!left || !right)
    return std::nullopt;
  if (expr.getKind() == AffineExprKind::Add)
    return ifManageable(space, *left + *right);
  if (expr.getKind() == AffineExprKind::Mul)
    return ifManageable(space, multiply(*left, *right));
  int64_t divisor = right->getConstant();
  if (!right->isConstant() || divisor <= 0)
    return std::nullopt;
  if (expr.getKind() == AffineExprKind::Mod)
    return ifManageable(space, space.mod(*left, divisor));
  return expr.getKind() == AffineExprKind::FloorDiv
             ? space.floorDiv(*left, divisor)
             : space.ceilDiv(*left, divisor);
}

/// Applies `read` to each of `inputs`; fails if any fails.
template <typename Range, typename Read>
static std::optional<SmallVector<Expr, 2>> readEach(const Range &inputs,
                                                    Read read) {
  SmallVector<Expr, 2> exprs;
  for (const auto &input : inputs) {
    std::optional<Expr> expr = read(input);
    if (!expr)
      return std::nullopt;
    exprs.push_back(std::move(*expr));
  }
  return exprs;
}

std::optional<SmallVector<Expr, 2>> IndexReader::readAll(ValueRange indices) {
  return readEach(indices, [&](Value index) { return read(index); });
}

std::optional<SmallVector<Expr, 2>>
IndexReader::readAll(AffineMap map, ArrayRef<Expr> operands) {
  return readEach(map.getResults(), [&](AffineExpr result) {
    return read(result, operands, map.getNumDims());
  });
}

std::optional<SmallVector<Expr, 2>> IndexReader::readAll(AffineMap map,
                                                         ValueRange operands) {
  std::optional<SmallVector<Expr, 2>> exprs = readAll(operands);
  return exprs ? readAll(map, *exprs) : std::nullopt;
}

std::optional<Expr> IndexReader::readExtreme(AffineMap map, ValueRange operands,
                                             bool least) {
  std::optional<SmallVector<Expr, 2>> results = readAll(map, operands);
  if (!results || results->empty())
    return std::nullopt;
  Expr extreme = results->front();
  for (const Expr &result : llvm::drop_begin(*results))
    extreme = least ? space.min(extreme, result) : space.max(extreme, result);
  return extreme;
}

/// The dimensions of the source that remain in the result of `view`.
static SmallVector<unsigned> getKeptDimensions(memref::SubViewOp view) {
  llvm::SmallBitVector dropped = view.getDroppedDims();
  SmallVector<unsigned> kept;
  for (unsigned dimension = 0; dimension < dropped.size(); ++dimension)
    if (!dropped[dimension])
      kept.push_back(dimension);
  return kept;
}

static bool keepsSubscripts(Operation *op) {
  return isa<memref::CastOp, memref::AssumeAlignmentOp>(op) &&
         isa<MemRefType>(op->getOperand(0).getType());
}

std::optional<Expr> IndexReader::readViewSize(Operation *view,
                                              unsigned dimension) {
  if (isa<memref::AllocOp, memref::AllocaOp>(view)) {
    auto type = cast<MemRefType>(view->getResult(0).getType());
    return read(view->getOperand(type.getDynamicDimIndex(dimension)));
  }
  if (auto subview = dyn_cast<memref::SubViewOp>(view))
    return read(subview.getMixedSizes()[getKeptDimensions(subview)[dimension]]);
  if (auto expand = dyn_cast<memref::ExpandShapeOp>(view))
    return read(expand.getMixedOutputShape()[dimension]);
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view)) {
    std::optional<Expr> product = 1;
    ReassociationIndices group = collapse.getReassociationIndices()[dimension];
    for (int64_t source : group) {
      std::optional<Expr> size = readSize(collapse.getSrc(), source);
      product = product && size ? multiply(*product, *size) : std::nullopt;
    }
    return product;
  }
  return keepsSubscripts(view) ? readSize(view->getOperand(0), dimension)
                               : std::nullopt;
}

std::optional<Expr> IndexReader::readSize(Value memref, unsigned dimension) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dimension))
    return ifManageable(space, type.getDimSize(dimension));
  llvm::SaveAndRestore deeper(depth, depth + 1);
  std::optional<Expr> size;
  if (Operation *view = memref.getDefiningOp(); view && depth < maxDepth)
    size = readViewSize(view, dimension);
  if (!size && isOuter(memref))
    size = space.getSize(memref, dimension);
  return size;
}

std::optional<SmallVector<Expr, 2>>
IndexReader::lookThrough(Operation *view, ArrayRef<Expr> subscripts) {
  if (keepsSubscripts(view))
    return SmallVector<Expr, 2>(subscripts);
  if (!isa<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp,
           memref::TransposeOp>(view))
    return std::nullopt;
  auto source = cast<MemRefType>(view->getOperand(0).getType());
  auto result = cast<MemRefType>(view->getResult(0).getType());
  SmallVector<Expr, 2> inner(source.getRank());
  if (auto subview = dyn_cast<memref::SubViewOp>(view)) {
    for (auto [kept, subscript] :
         llvm::zip(getKeptDimensions(subview), subscripts))
      inner[kept] = subscript;
    for (auto [subscript, offset, stride] : llvm::zip(
             inner, subview.getMixedOffsets(), subview.getMixedStrides())) {
      std::optional<Expr> start = read(offset), step = read(stride);
      std::optional<Expr> scaled =
          step ? multiply(subscript, *step) : std::nullopt;
      if (!start || !scaled)
        return std::nullopt;
      subscript = *start + *scaled;
    }
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(view)) {
    for (auto [flat, group] :
         llvm::zip(inner, expand.getReassociationIndices()))
      for (int64_t part : group) {
        if (flat != 0 && result.isDynamicDim(part))
          return std::nullopt;
        flat = flat * result.getDimSize(part) + subscripts[part];
      }
  } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view)) {
    for (auto [flat, group] :
         llvm::zip(subscripts, collapse.getReassociationIndices())) {
      Expr rest = flat;
      ArrayRef<int64_t> parts = ArrayRef(group).drop_while(
          [&](int64_t part) { return source.getDimSize(part) == 1; });
      if (parts.empty())
        continue;
      for (int64_t part : llvm::reverse(parts.drop_front())) {
        if (source.getDimSize(part) <= 0)
          return std::nullopt;
        inner[part] = space.mod(rest, source.getDimSize(part));
        rest = space.floorDiv(rest, source.getDimSize(part));
      }
      inner[parts.front()] = rest;
    }
  } else {
    AffineMap permutation = cast<memref::TransposeOp>(view).getPermutation();
    for (auto [position, subscript] : llvm::enumerate(subscripts))
      inner[permutation.getDimPosition(position)] = subscript;
  }
  return readEach(inner, [&](const Expr &subscript) {
    return ifManageable(space, subscript);
  });
}

Value IndexReader::resolveViews(Value memref,
                                SmallVector<Expr, 2> &subscripts) {
  while (Operation *view = memref.getDefiningOp()) {
    std::optional<SmallVector<Expr, 2>> inner = lookThrough(view, subscripts);
    if (!inner)
      break;
    subscripts = std::move(*inner);
    memref = view->getOperand(0);
  }
  return memref;
}

Expr IndexReader::getPreferred(const Expr &expr) {
  auto lookup = [&](VarId var) -> const Expr * {
    auto entry = preferred.find(var);
    return entry == preferred.end() ? nullptr : &entry->second;
  };
  // Each replacement is made of older variables, so this ends.
  Expr result = expr;
  while (space.anyLeaf(result, [&](VarId var) { return lookup(var); }))
    result = space.substitute(result, lookup);
  return result;
}

Expr IndexReader::unify(ArrayRef<Expr> sizes, bool remember) {
  auto getNewest = [](const Expr &expr) {
    return expr.isConstant() ? -1 : int64_t(expr.getTerms().back().var);
  };
  auto current = llvm::map_to_vector(
      sizes, [&](const Expr &size) { return getPreferred(size); });
  Expr oldest = *llvm::min_element(current, [&](const Expr &a, const Expr &b) {
    return getNewest(a) < getNewest(b);
  });
  for (const Expr &size : current) {
    int64_t var = getNewest(size);
    if (remember && var > getNewest(oldest) && size.getFactor(var) == 1 &&
        space[var].operands.empty())
      preferred.try_emplace(var, oldest - size + Expr::of(var));
  }
  return oldest;
}

} // namespace tenure::nest
