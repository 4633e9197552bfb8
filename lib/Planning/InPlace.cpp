#include "Planning/InPlace.h"

#include "Planning/Sizes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

namespace tenure {

/// An op with more pairs of accesses than this is not analysed.
static constexpr size_t maxAccessPairs = 1024;

SmallVector<BufferAccess> getAccessesIn(Operation *op, const BufferUses &uses) {
  return llvm::filter_to_vector(uses.accesses, [&](const BufferAccess &access) {
    return op->isAncestor(access.getOp());
  });
}

bool isCopy(Operation *op) {
  auto copy = dyn_cast<linalg::CopyOp>(op);
  return isa<memref::CopyOp>(op) ||
         (copy && copy.hasPureBufferSemantics() &&
          op->getOperand(0).getType() == op->getOperand(1).getType());
}

bool tiesShapes(Operation *op) {
  return isa<memref::CopyOp, linalg::LinalgOp>(op);
}

bool isElementAccess(Operation *op) {
  return isa<affine::AffineLoadOp, affine::AffineStoreOp, memref::LoadOp,
             memref::StoreOp>(op);
}

namespace {
/// One index of an access, in a form in which equal means the same element.
struct Subscript {
  AffineMap map;
  SmallVector<Value> operands;
  bool operator==(const Subscript &) const = default;
};
} // namespace

static SmallVector<Subscript> getSubscripts(Operation *access) {
  auto split = [](AffineMap map, ValueRange operands) {
    return llvm::map_to_vector(llvm::seq(map.getNumResults()), [&](unsigned i) {
      Subscript subscript = {map.getSubMap(i), operands};
      affine::fullyComposeAffineMapAndOperands(&subscript.map,
                                               &subscript.operands);
      affine::canonicalizeMapAndOperands(&subscript.map, &subscript.operands);
      return subscript;
    });
  };
  if (auto load = dyn_cast<affine::AffineLoadOp>(access))
    return split(load.getAffineMap(), load.getMapOperands());
  if (auto store = dyn_cast<affine::AffineStoreOp>(access))
    return split(store.getAffineMap(), store.getMapOperands());
  ValueRange indices =
      access->getOperands().drop_front(isa<memref::LoadOp>(access) ? 1 : 2);
  return split(
      AffineMap::getMultiDimIdentityMap(indices.size(), access->getContext()),
      indices);
}

/// The factor of `variable` in `expr`; none if `expr` is not linear in it.
static std::optional<int64_t> getFactor(AffineExpr expr, AffineExpr variable) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return expr == variable;
  std::optional<int64_t> left = getFactor(binary.getLHS(), variable);
  std::optional<int64_t> right = getFactor(binary.getRHS(), variable);
  if (!left || !right || expr.getKind() == AffineExprKind::Add)
    return left && right ? llvm::checkedAdd(*left, *right) : std::nullopt;
  if (*left == 0 && *right == 0)
    return 0;
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (expr.getKind() != AffineExprKind::Mul || !constant)
    return std::nullopt;
  return llvm::checkedMul(*left, constant.getValue());
}

/// Whether `subscript` differs on any two trips of one run of `loop`.
static bool tellsTrip(const Subscript &subscript, Operation *loop,
                      Value variable) {
  bool depends = false;
  for (auto [i, operand] : llvm::enumerate(subscript.operands)) {
    if (operand != variable) {
      if (loop->isAncestor(Value(operand).getParentBlock()->getParentOp()))
        return false;
      continue;
    }
    unsigned dims = subscript.map.getNumDims();
    AffineExpr expr = i < dims
                          ? getAffineDimExpr(i, loop->getContext())
                          : getAffineSymbolExpr(i - dims, loop->getContext());
    if (std::exchange(depends, true) ||
        !getFactor(subscript.map.getResult(0), expr).value_or(0))
      return false;
  }
  return depends;
}

static std::optional<int64_t> getTripCount(affine::AffineForOp loop) {
  if (!loop || !loop.hasConstantBounds())
    return std::nullopt;
  return llvm::divideCeilSigned(loop.getConstantUpperBound() -
                                    loop.getConstantLowerBound(),
                                loop.getStepAsInt());
}

/// Whether no instance of `write` precedes one of `use` on the same element.
static bool isAlwaysBefore(Operation *op, Operation *use, Operation *write) {
  // Find where the two part ways.
  Operation *useSide = use, *writeSide = nullptr;
  while (!(writeSide = useSide->getBlock()->findAncestorOpInBlock(*write)))
    useSide = useSide->getParentOp();
  if (useSide == writeSide || !useSide->isBeforeInBlock(writeSide))
    return false;

  SmallVector<Subscript> shared;
  for (auto [left, right] :
       llvm::zip_equal(getSubscripts(use), getSubscripts(write)))
    if (left == right)
      shared.push_back(left);
  for (Operation *outer = useSide; outer != op;) {
    outer = outer->getParentOp();
    if (isa<affine::AffineIfOp, scf::IfOp>(outer) ||
        getTripCount(dyn_cast<affine::AffineForOp>(outer)) == 1)
      continue;
    auto loop = dyn_cast<LoopLikeOpInterface>(outer);
    auto variables = loop ? loop.getLoopInductionVars() : std::nullopt;
    if (!variables || !llvm::all_of(*variables, [&](Value variable) {
          return llvm::any_of(shared, [&](const Subscript &subscript) {
            return tellsTrip(subscript, outer, variable);
          });
        }))
      return false;
  }
  return true;
}

/// The map through which `op` visits each element of an operand exactly once.
static AffineMap getPermutation(Operation *op, BufferAccess access) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || access.getOp() != op ||
      !structured.hasPureBufferSemantics())
    return {};
  AffineMap map = structured.getMatchingIndexingMap(access.operand);
  return map.isPermutation() ? map : AffineMap();
}

bool isElementwise(Operation *op, Value old, ArrayRef<BufferAccess> oldAccesses,
                   Value result, ArrayRef<BufferAccess> resultAccesses) {
  auto areDirect = [](ArrayRef<BufferAccess> accesses, Value buffer) {
    return llvm::all_of(accesses, [&](const BufferAccess &access) {
      return access.operand->get() == buffer;
    });
  };
  if (oldAccesses.empty() || resultAccesses.empty() ||
      oldAccesses.size() * resultAccesses.size() > maxAccessPairs ||
      !areDirect(oldAccesses, old) || !areDirect(resultAccesses, result))
    return false;
  auto all = llvm::concat<const BufferAccess>(oldAccesses, resultAccesses);

  if (isa<memref::CopyOp>(op))
    return oldAccesses.front().reads;
  if (isa<linalg::LinalgOp>(op)) {
    AffineMap map = getPermutation(op, resultAccesses.front());
    return map &&
           llvm::none_of(oldAccesses, std::mem_fn(&BufferAccess::writes)) &&
           llvm::all_of(all, [&](const BufferAccess &access) {
             return getPermutation(op, access) == map;
           });
  }

  if (!llvm::all_of(all, [](const BufferAccess &access) {
        return isElementAccess(access.getOp());
      }))
    return false;
  return llvm::all_of(resultAccesses, [&](const BufferAccess &write) {
    return !write.writes ||
           llvm::all_of(oldAccesses, [&](const BufferAccess &use) {
             return isAlwaysBefore(op, use.getOp(), write.getOp());
           });
  });
}

/// Whether `loop` counts through dimension `dim` of `buffer`.
static bool coversDimension(affine::AffineForOp loop, Value buffer,
                            unsigned dim) {
  if (!loop.hasConstantLowerBound() || loop.getConstantLowerBound() != 0 ||
      loop.getStepAsInt() != 1)
    return false;
  if (loop.hasConstantUpperBound())
    return loop.getConstantUpperBound() ==
           cast<MemRefType>(buffer.getType()).getDimSize(dim);
  AffineMap bound = loop.getUpperBoundMap();
  return bound.getNumResults() == 1 && bound.getNumInputs() == 1 &&
         isa<AffineDimExpr, AffineSymbolExpr>(bound.getResult(0)) &&
         isSizeOf(loop.getUpperBoundOperands()[0], buffer, dim);
}

bool coversBuffer(Operation *op, BufferAccess write) {
  if (tiesShapes(op))
    return write.writes && (isCopy(op) || getPermutation(op, write));
  auto store = dyn_cast<affine::AffineStoreOp>(write.getOp());
  if (!store)
    return false;
  llvm::SmallPtrSet<Operation *, 4> counting;
  for (auto [dim, subscript] : llvm::enumerate(getSubscripts(store))) {
    if (store.getMemRefType().getDimSize(dim) == 1)
      continue;
    auto loop = subscript.operands.size() == 1 && subscript.map.isIdentity()
                    ? affine::getForInductionVarOwner(subscript.operands[0])
                    : nullptr;
    if (!loop || !op->isAncestor(loop) || !counting.insert(loop).second ||
        !coversDimension(loop, store.getMemRef(), dim))
      return false;
  }
  for (Operation *outer = store->getParentOp(); op->isAncestor(outer);
       outer = outer->getParentOp())
    if (!counting.contains(outer) &&
        getTripCount(dyn_cast<affine::AffineForOp>(outer)).value_or(0) < 1)
      return false;
  return true;
}

} // namespace tenure
