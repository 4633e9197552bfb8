#include "Schedule/Tile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tenure::nest {

void Tile::enter(const Loop &loop, int count) {
  if (loop.lanes > 1) {
    columnLoop = &loop;
    columns = count;
    lanes = loop.lanes;
  } else if (loop.copies > 1) {
    rowLoop = &loop;
    rows = count;
  }
  for (ArrayId local : loop.locals)
    locals[local] = {rowLoop != nullptr, columnLoop != nullptr};
}

Variation Tile::getVariation(const Space &space, const Expr &expr) const {
  return {rowLoop && space.dependsOn(expr, rowLoop->var),
          columnLoop && space.dependsOn(expr, columnLoop->var)};
}

Variation Tile::getVariation(const Space &space, const Access &access,
                             ArrayRef<Variation> steps) const {
  Variation variation = locals.lookup(access.array);
  for (const Expr &subscript : access.subscripts)
    variation = variation | getVariation(space, subscript);
  for (int addend : access.addends)
    if (addend >= 0)
      variation = variation | steps[addend];
  return variation;
}

SmallVector<Variation> Tile::getVariations(const Space &space,
                                           const Statement &statement) const {
  SmallVector<Variation> variations;
  for (const Step &step : statement.steps) {
    Variation variation = getVariation(space, step.access, variations);
    for (int operand : step.operands)
      variation = variation | variations[operand];
    variations.push_back(variation);
  }
  return variations;
}

Walk Tile::getColumnWalk(const Model &model, const Access &access,
                         ArrayRef<Variation> steps) const {
  if (!columnLoop)
    return Walk::Still;
  if (locals.lookup(access.array).byColumn)
    return Walk::Unit;
  for (int addend : access.addends)
    if (addend >= 0 && steps[addend].byColumn)
      return Walk::Scattered;
  return getWalk(model, access, columnLoop->var);
}

bool Tile::readsAcross(const Model &model, const Access &access) const {
  return rowLoop && rows % lanes == 0 && access.isAffine() &&
         getWalk(model, access, rowLoop->var) == Walk::Unit;
}

int64_t Tile::getShortStride(const Model &model, const Access &access) const {
  int64_t longest = std::max(4, lanes / 2);
  int64_t stride = access.isAffine()
                       ? getStride(model, access, columnLoop->var).value_or(0)
                       : 0;
  return std::abs(stride) <= longest ? stride : 0;
}

bool Tile::isReduction(const Model &model, const Statement &statement) const {
  ArrayId target = statement.getTarget().array;
  return columnLoop && model.arrays[target].isRegister() &&
         !locals.lookup(target).byColumn;
}

bool isVectorElement(Type type) {
  return type.isIndex() || (type.isIntOrFloat() &&
                            llvm::is_contained({8U, 16U, 32U, 64U},
                                               type.getIntOrFloatBitWidth()));
}

bool crossesRows(const Space &space, const Access &access, VarId var) {
  return llvm::any_of(llvm::drop_end(access.subscripts), [&](const Expr &expr) {
    return space.dependsOn(expr, var);
  });
}

std::optional<int64_t> getStride(const Model &model, const Access &access,
                                 VarId var) {
  const Space &space = model.space;
  auto varies = [&](const Expr &expr) { return space.dependsOn(expr, var); };
  if (llvm::none_of(access.subscripts, varies))
    return 0;
  const Array &array = model.arrays[access.array];
  if (!isVectorElement(array.elementType) ||
      (array.buffer &&
       !cast<MemRefType>(array.buffer.getType()).isLastDimUnitStride()))
    return std::nullopt;
  if (!crossesRows(space, access, var))
    return space.getSlope(access.subscripts.back(), var);
  if (array.buffer &&
      !cast<MemRefType>(array.buffer.getType()).getLayout().isIdentity())
    return std::nullopt;
  std::optional<Expr> index = getRowMajorIndex(model, access);
  std::optional<int64_t> stride =
      index ? space.getSlope(*index, var) : std::nullopt;
  return stride == 0 ? std::nullopt : stride;
}

Walk getWalk(const Model &model, const Access &access, VarId var) {
  std::optional<int64_t> stride = getStride(model, access, var);
  return stride == 0 ? Walk::Still : stride == 1 ? Walk::Unit : Walk::Scattered;
}

SmallVector<bool> findSerialSteps(const Statement &statement) {
  SmallVector<bool> isSerial;
  for (const Step &step : statement.steps)
    isSerial.push_back((step.kind == Step::Kind::Load &&
                        step.access == statement.getTarget()) ||
                       llvm::any_of(step.getInputs(), [&](int input) {
                         return isSerial[input];
                       }));
  return isSerial;
}

Operation *getAssociativeOp(const Statement &statement) {
  const Step &last = statement.steps[statement.operands[0]];
  SmallVector<bool> isSerial = findSerialSteps(statement);
  if (last.kind != Step::Kind::Compute || last.operands.size() != 2 ||
      llvm::count(isSerial, true) != 2 ||
      isSerial[last.operands[0]] == isSerial[last.operands[1]])
    return nullptr;
  Operation *op = last.getOp();
  if (isa<arith::AddFOp, arith::MulFOp>(op)) {
    auto flags = cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
    return flags && bitEnumContainsAll(flags.getValue(),
                                       arith::FastMathFlags::reassoc)
               ? op
               : nullptr;
  }
  // A partial sum may overflow where the sums in order do not.
  if (auto checked = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
      checked && (checked.hasNoSignedWrap() || checked.hasNoUnsignedWrap()))
    return nullptr;
  return isa<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
             arith::MinNumFOp, arith::AddIOp, arith::MulIOp, arith::AndIOp,
             arith::OrIOp, arith::XOrIOp, arith::MaxSIOp, arith::MaxUIOp,
             arith::MinSIOp, arith::MinUIOp>(op)
             ? op
             : nullptr;
}

} // namespace tenure::nest
