#include "Polyhedral/IndexEmitter.h"

#include "Polyhedral/Tree.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;

namespace tenure::nest {

void IndexEmitter::remember(const Expr &expr, Value value) {
  history.emplace_back(expr, std::exchange(known[expr], value));
}

void IndexEmitter::rollBack(size_t mark) {
  while (history.size() > mark) {
    auto [expr, previous] = history.pop_back_val();
    if (previous)
      known[expr] = previous;
    else
      known.erase(expr);
  }
}

/// The expressions of which `expr` is the given extreme.
SmallVector<Expr> IndexEmitter::getBounds(const Expr &expr,
                                          Var::Kind extreme) const {
  for (Expr::Term term : expr.getTerms()) {
    if (term.factor != 1 || space[term.var].kind != extreme)
      continue;
    SmallVector<Expr> bounds;
    for (const Expr &operand : space[term.var].operands)
      llvm::append_range(
          bounds, getBounds(expr - Expr::of(term.var) + operand, extreme));
    return bounds;
  }
  return {expr};
}

/// Computes the operands that a map for `expr` takes from outside the nest, and
/// says whether the affine dialect accepts them.
bool IndexEmitter::prepareAffine(const Expr &expr,
                                 function_ref<bool(VarId)> isInner) {
  Operation *scopeOp = builder.getBlock()->getParentOp();
  Region *scope = scopeOp->hasTrait<OpTrait::AffineScope>()
                      ? builder.getBlock()->getParent()
                      : affine::getAffineScope(scopeOp);
  return scope && llvm::all_of(expr.getTerms(), [&](Expr::Term term) {
           const Var &var = space[term.var];
           if (var.kind == Var::Kind::Loop)
             return true;
           if (var.kind == Var::Kind::Quotient)
             return prepareAffine(var.operands[0], isInner);
           if (space.anyLeaf(Expr::of(term.var), isInner))
             return false;
           Value value = emit(Expr::of(term.var));
           if (symbols.contains(value) || affine::isValidSymbol(value, scope))
             return symbols.insert(value), true;
           return affine::isValidDim(value, scope);
         });
}

void IndexEmitter::startNest(const Model &model, const Node &root,
                             bool preferAffine) {
  rollBack(0);
  affine = false;
  auto isInner = [&](VarId var) { return space[var].kind == Var::Kind::Loop; };
  bool isValid = preferAffine;
  auto prepare = [&](ArrayRef<Expr> exprs) {
    for (const Expr &expr : exprs)
      isValid = isValid && prepareAffine(expr, isInner);
  };
  forEachNode(root, [&](const Node &node) {
    const Loop *loop = node.asLoop();
    if (!loop)
      return forEachExpr(node, [&](const Expr &expr) { prepare(expr); });
    prepare(node.guards);
    prepare(getBounds(loop->lower, Var::Kind::Max));
    prepare(getBounds(loop->upper, Var::Kind::Min));
    for (ArrayId local : loop->locals)
      prepare(model.arrays[local].shape);
  });
  affine = isValid;
}

Value IndexEmitter::emitVar(VarId id) {
  const Var &var = space[id];
  assert(var.kind != Var::Kind::Loop && "a loop binds its variable");
  if (var.kind == Var::Kind::Symbol)
    return replacements.lookupOrDefault(var.value);
  if (var.kind == Var::Kind::Size)
    return memref::DimOp::create(builder, var.value, var.number);
  Value first = emit(var.operands[0]);
  if (var.kind == Var::Kind::Min)
    return arith::MinSIOp::create(builder, first, emit(var.operands[1]));
  if (var.kind == Var::Kind::Max)
    return arith::MaxSIOp::create(builder, first, emit(var.operands[1]));
  if (llvm::isPowerOf2_64(var.number))
    return arith::ShRSIOp::create(builder, first,
                                  emit(llvm::Log2_64(var.number)));
  if (space.getRange(var.operands[0]).low >= 0)
    return arith::DivUIOp::create(builder, first, emit(var.number));
  return arith::FloorDivSIOp::create(builder, first, emit(var.number));
}

Value IndexEmitter::emit(const Expr &expr) {
  if (auto entry = known.find(expr); entry != known.end())
    return entry->second;
  Value value;
  ArrayRef<Expr::Term> terms = expr.getTerms();
  if (terms.empty()) {
    value = arith::ConstantIndexOp::create(builder, expr.getConstant());
  } else if (affine &&
             (expr != Expr::of(terms[0].var) ||
              space[terms[0].var].kind == Var::Kind::Quotient) &&
             space.anyLeaf(expr, [&](VarId var) {
               return space[var].kind == Var::Kind::Loop;
             })) {
    auto [map, operands] = createMap(expr);
    value = affine::AffineApplyOp::create(builder, map, operands);
  } else if (expr == Expr::of(terms[0].var)) {
    value = emitVar(terms[0].var);
  } else {
    // The constant goes last, so that neighbouring subscripts share the rest.
    Expr last = expr.getConstant()
                    ? Expr(expr.getConstant())
                    : Expr::of(terms.back().var) * terms.back().factor;
    bool isProduct = last == expr;
    Value left = emit(isProduct ? Expr::of(terms[0].var) : expr - last);
    Value right = emit(isProduct ? terms[0].factor : last);
    value = isProduct ? Value(arith::MulIOp::create(builder, left, right))
                      : arith::AddIOp::create(builder, left, right);
  }
  remember(expr, value);
  return value;
}

std::pair<AffineMap, SmallVector<Value>>
IndexEmitter::createMap(ArrayRef<Expr> results) {
  llvm::SmallSetVector<Value, 4> dimensionValues, symbolValues;
  auto convert = [&](auto &self, const Expr &expr) -> AffineExpr {
    AffineExpr sum = builder.getAffineConstantExpr(0);
    for (Expr::Term term : expr.getTerms()) {
      const Var &var = space[term.var];
      if (var.kind == Var::Kind::Quotient) {
        sum = sum +
              self(self, var.operands[0]).floorDiv(var.number) * term.factor;
        continue;
      }
      Value value = emit(Expr::of(term.var));
      bool isSymbol = symbols.contains(value);
      auto &values = isSymbol ? symbolValues : dimensionValues;
      values.insert(value);
      unsigned position = llvm::find(values, value) - values.begin();
      sum = sum + (isSymbol ? builder.getAffineSymbolExpr(position)
                            : builder.getAffineDimExpr(position)) *
                      term.factor;
    }
    return sum + expr.getConstant();
  };
  auto exprs = llvm::map_to_vector(
      results, [&](const Expr &result) { return convert(convert, result); });
  SmallVector<Value> operands = llvm::to_vector(dimensionValues);
  llvm::append_range(operands, symbolValues);
  return {AffineMap::get(dimensionValues.size(), symbolValues.size(), exprs,
                         builder.getContext()),
          operands};
}

Operation *IndexEmitter::createLoop(const Expr &lower, const Expr &upper,
                                    int64_t step, ValueRange carried) {
  if (!affine) {
    SmallVector<Value, 3> bounds = {emit(lower), emit(upper), emit(step)};
    return scf::ForOp::create(builder, bounds[0], bounds[1], bounds[2],
                              carried);
  }
  auto [lowerMap, lowerOperands] = createMap(getBounds(lower, Var::Kind::Max));
  auto [upperMap, upperOperands] = createMap(getBounds(upper, Var::Kind::Min));
  return affine::AffineForOp::create(builder, lowerOperands, lowerMap,
                                     upperOperands, upperMap, step, carried);
}

Operation *IndexEmitter::createBranch(ArrayRef<Expr> guards,
                                      TypeRange results) {
  if (affine) {
    auto [map, operands] = createMap(guards);
    auto set =
        IntegerSet::get(map.getNumDims(), map.getNumSymbols(), map.getResults(),
                        SmallVector<bool>(guards.size(), false));
    return affine::AffineIfOp::create(builder, results, set, operands,
                                      !results.empty());
  }
  Value all;
  for (const Expr &guard : guards) {
    Value value = emit(guard);
    Value holds = arith::CmpIOp::create(builder, arith::CmpIPredicate::sge,
                                        value, emit(0));
    all = all ? arith::AndIOp::create(builder, all, holds) : holds;
  }
  return scf::IfOp::create(builder, results, all, !results.empty());
}

} // namespace tenure::nest
