// The half of NestReader that turns loads, arithmetic and stores into
// statements.

#include "Analysis/Effects.h"
#include "Analysis/Roots.h"
#include "Polyhedral/NestReader.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tenure::nest {

/// Larger bodies are left alone, since the work on them is not linear.
static constexpr size_t maxSteps = 2048, maxStatements = 512;
static constexpr unsigned maxChain = 512;

std::optional<NestReader::Address>
NestReader::getAddress(Value memref, SmallVector<Expr, 2> subscripts,
                       SmallVector<Value, 0> addends) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !isPlainData(type.getElementType()))
    return std::nullopt;
  if (addends.empty())
    memref = indices.resolveViews(memref, subscripts);
  ArrayId array = innerBuffers.lookup(memref);
  if (!array) {
    if (!indices.isOuter(memref))
      return std::nullopt;
    array = arrays.get(memref);
    if (getViewSource(memref))
      arrays.pinned.insert(arrays.get(getRoot(memref)));
    if (arrays.accessed.insert(array).second)
      for (Expr &size : model.arrays[array].shape)
        size = indices.getPreferred(size);
  }
  return Address{{array, std::move(subscripts)}, std::move(addends)};
}

bool NestReader::readAccess(Operation *op) {
  Value memref, data;
  SmallVector<Expr, 2> subscripts;
  SmallVector<Value, 0> addends;
  bool isStore = op->getNumResults() == 0;
  if (isa<affine::AffineReadOpInterface, affine::AffineWriteOpInterface>(op)) {
    auto map = op->getAttrOfType<AffineMapAttr>("map");
    memref = op->getOperand(isStore);
    auto results = indices.readAll(map.getValue(),
                                   op->getOperands().drop_front(isStore + 1));
    if (!results)
      return false;
    subscripts = std::move(*results);
  } else if (isa<memref::LoadOp, memref::StoreOp, vector::LoadOp,
                 vector::StoreOp>(op)) {
    memref = op->getOperand(isStore);
    for (Value index : op->getOperands().drop_front(isStore + 1)) {
      // Whatever part of a sum is affine stays so.
      std::optional<Expr> expr = indices.read(index);
      Value addend = expr ? Value() : index;
      if (auto sum = index.getDefiningOp<arith::AddIOp>();
          sum && !expr && !scope.live.contains(index) &&
          !settled.contains(index))
        for (int side = 0; side < 2 && !expr; ++side) {
          expr = indices.read(sum->getOperand(side));
          addend = expr ? sum->getOperand(1 - side) : index;
        }
      subscripts.push_back(expr.value_or(0));
      addends.push_back(addend);
    }
    if (llvm::all_equal(addends) && (addends.empty() || !addends.front()))
      addends.clear();
  } else {
    return false;
  }

  data = isStore ? op->getOperand(0) : op->getResult(0);
  auto type = cast<MemRefType>(memref.getType());
  auto vector = dyn_cast<VectorType>(data.getType());
  bool isWide = data.getType() != type.getElementType();
  if (isWide && (vector.getRank() != 1 || vector.isScalable() ||
                 subscripts.empty() || !addends.empty()))
    return false;
  // A vector runs along the last dimension of the very memref that it names.
  std::optional<Address> address = getAddress(
      memref, subscripts,
      isWide ? SmallVector<Value, 0>(subscripts.size()) : std::move(addends));
  if (!address || (isWide && !model.arrays[address->access.array].buffer))
    return false;
  if (isWide) {
    address->addends.clear();
    address->access.width = vector.getNumElements();
    arrays.pinned.insert(address->access.array);
  }
  for (Value addend : address->addends)
    if (addend)
      consume(addend);
  if (isStore)
    hasLostValues |= !store(data, *address, op->getLoc());
  else
    defineLoad(data, std::move(*address));
  return true;
}

bool NestReader::readOpaque(Operation *op) {
  // A copy must be valid among loops of any dialect, and should hide no loop.
  WalkResult copyable = op->walk([&](Operation *inner) {
    return (inner->getNumRegions() && !isa<scf::IfOp>(inner)) ||
                   isa_and_nonnull<affine::AffineDialect>(
                       inner->getDialect()) ||
                   isa<linalg::IndexOp, memref::CopyOp, memref::AllocaOp,
                       memref::DeallocOp>(inner)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (copyable.wasInterrupted())
    return false;
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  if (llvm::any_of(inputs, [&](Value input) {
        return isBuffer(input) && !indices.isOuter(getRoot(input));
      }))
    return false;
  Statement statement = {.kind = Statement::Kind::Opaque,
                         .location = op->getLoc(),
                         .op = op,
                         .values = llvm::to_vector<0>(inputs)};
  for (Value result : op->getResults()) {
    std::optional<ArrayId> holder = createRegister(result);
    if (!holder)
      return false;
    statement.writes.push_back({*holder});
  }
  arrays.addEffects(op, statement);
  for (Value input : inputs)
    if (isBuffer(input))
      arrays.pinned.insert(arrays.get(getRoot(input)));
  for (Value operand : op->getOperands())
    consume(operand);
  return options.allowOpaque && flush() &&
         append(std::move(statement), inputs.getArrayRef());
}

std::optional<ArrayId> NestReader::createRegister(Value value) {
  if (!isPlainData(value.getType()))
    return std::nullopt;
  ArrayId holder = model.addRegister(value.getType(), value.getLoc());
  scope.locals.push_back(holder);
  loads[value] = {{holder}};
  settled.insert(value);
  return holder;
}

void NestReader::define(Value value, bool dependsOnRead) {
  // A value without uses stays live, so that its reads are not forgotten.
  if (dependsOnRead)
    scope.live[value] = std::max(value.getNumUses(), 1U);
}

void NestReader::defineLoad(Value value, Address address) {
  loads[value] = std::move(address);
  define(value, true);
}

/// The operand of a linalg op that `value` stands for, if that is no buffer.
static Value getScalarOperand(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto op = argument
                ? dyn_cast<linalg::LinalgOp>(argument.getOwner()->getParentOp())
                : nullptr;
  Value operand = op ? op.getMatchingOpOperand(argument)->get() : nullptr;
  return operand && !isBuffer(operand) ? operand : nullptr;
}

/// Counts one use of `value`, and says whether it depends on a read.
bool NestReader::consume(Value value) {
  auto *entry = scope.live.find(value);
  if (entry == scope.live.end())
    return settled.contains(value);
  entry->second -= entry->second > 0;
  return true;
}

bool NestReader::flush() {
  SmallVector<Value> needed;
  for (auto [value, usesLeft] : scope.live)
    if (usesLeft)
      needed.push_back(value);
  scope.live.clear();
  for (Value value : needed) {
    if (!append({Statement::Kind::Store, value.getLoc()}, value))
      return false;
    std::optional<ArrayId> holder = createRegister(value);
    if (!holder)
      return false;
    scope.nodes.back().asStatement()->writes.push_back({*holder});
  }
  return true;
}

bool NestReader::store(Value value, const Address &target, Location location) {
  consume(value);
  return flush() && append({Statement::Kind::Store, location}, value, &target);
}

bool NestReader::append(Statement statement, ValueRange operands,
                        const Address *target) {
  expanded.clear();
  for (Value operand : operands)
    statement.operands.push_back(expand(operand, statement, 0));
  if (target) {
    statement.writes.push_back(target->access);
    for (Value addend : target->addends) {
      int step = addend ? expand(addend, statement, 0) : -1;
      if (addend && step < 0)
        return false;
      statement.writes.back().addends.push_back(step);
    }
  }
  if (llvm::is_contained(statement.operands, -1) ||
      scope.nodes.size() > maxStatements)
    return false;
  scope.nodes.push_back({std::move(statement), scope.guards});
  return true;
}

/// The step that computes `value`, or -1 if there can be none.
int NestReader::expand(Value value, Statement &statement, unsigned level) {
  if (auto entry = expanded.find(value); entry != expanded.end())
    return entry->second;
  if (level > maxChain || statement.steps.size() > maxSteps ||
      innerBuffers.contains(value))
    return -1;
  if (Value operand = getScalarOperand(value))
    return expand(operand, statement, level + 1);

  Step step = {Step::Kind::Compute, value.getType(), value};
  if (auto entry = loads.find(value); entry != loads.end()) {
    Address address = entry->second;
    step = {Step::Kind::Load, value.getType(), {}, address.access};
    for (Value addend : address.addends) {
      step.access.addends.push_back(
          addend ? expand(addend, statement, level + 1) : -1);
      if (addend && step.access.addends.back() < 0)
        return -1;
    }
  } else if (std::optional<Expr> index = value.getType().isIndex()
                                             ? indices.read(value)
                                             : std::nullopt) {
    step = {Step::Kind::Index, value.getType(), {}, {worldArray, {*index}}};
  } else if (indices.isOuter(value)) {
    step.kind = Step::Kind::Outer;
  } else if (!value.getDefiningOp()) {
    return -1;
  } else {
    for (Value operand : value.getDefiningOp()->getOperands()) {
      step.operands.push_back(expand(operand, statement, level + 1));
      if (step.operands.back() < 0)
        return -1;
      if (isBuffer(operand) && indices.isOuter(getRoot(operand)))
        arrays.pinned.insert(arrays.get(getRoot(operand)));
    }
  }
  return expanded[value] = statement.addStep(std::move(step));
}

} // namespace tenure::nest
