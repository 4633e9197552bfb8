// Ownership flags, and the comparisons of addresses that feed them.

#include "Analysis/Effects.h"
#include "Check/Interpreter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tenure::check {

Fact Interpreter::get(Value value, const State &state) {
  if (auto number = numbers.find(value); number != numbers.end())
    if (std::optional<Fact> fact = state.lookup(number->second))
      return *fact;
  APInt constant;
  if (value.getType().isIntOrIndex() &&
      matchPattern(value, m_ConstantInt(&constant)))
    if (std::optional<int64_t> number = constant.trySExtValue())
      return {Fact::Constant, *number};
  return {};
}

void Interpreter::set(Value value, Fact fact, State &state) {
  if (fact.kind == Fact::Nothing)
    return;
  auto [entry, isNew] = numbers.try_emplace(value, values.size());
  if (isNew)
    values.push_back(value);
  state.remember(entry->second, fact);
}

Fact Interpreter::makeUnknown(Value value, State &state) {
  if (isBuffer(value))
    return state.add(Fact::Buffer, {value});
  if (isHandle(value))
    return state.add(Fact::Handle, {.origin = value, .isHidden = true});
  if (!value.getType().isInteger(1))
    return {};
  // These depend on data. Any other may be a flag that we have not followed.
  Operation *op = value.getDefiningOp();
  bool isData =
      isa_and_present<arith::CmpIOp, arith::CmpFOp, async::RuntimeIsErrorOp>(
          op) ||
      (isa_and_present<memref::LoadOp, affine::AffineLoadOp>(op) &&
       cast<MemRefType>(op->getOperand(0).getType()).getRank() > 0);
  return state.add(Fact::Truth,
                   {.origin = value, .isHidden = !isData, .count = -1});
}

void Interpreter::setUnknown(ValueRange unknown, State &state) {
  for (Value value : unknown)
    set(value, makeUnknown(value, state), state);
}

void Interpreter::decide(Operation *op, Fact condition, State state,
                         function_ref<void(State, bool)> next) {
  if (std::optional<bool> known = state.getTruth(condition))
    return next(std::move(state), *known);
  bool isTracked = condition.kind == Fact::Truth;
  unsigned doubt = !isTracked || state[condition].isHidden ? Step::guess
                   : loopDepth                             ? Step::tripCount
                                                           : Step::oneCondition;
  for (bool outcome : {true, false}) {
    State path = state;
    if (isTracked)
      path[condition].count = outcome != bool(condition.flags & Fact::Negated);
    path.assume(op,
                outcome ? "when this condition is true"
                        : "when this condition is false",
                doubt);
    next(std::move(path), outcome);
  }
}

static Fact makeTruth(bool truth) { return {Fact::Constant, truth ? -1 : 0}; }

static std::optional<bool> areSameAddress(Fact left, Fact right, State &state) {
  if (left.kind != right.kind || (left.flags ^ right.flags) & Fact::Allocated)
    return std::nullopt;
  if (left.number == right.number)
    return (left.flags | right.flags) & Fact::Shifted ? std::nullopt
                                                      : std::optional(true);
  for (const Cell &cell : {state[left], state[right]})
    if (!cell.isHidden &&
        (cell.owner == Owner::Heap || cell.owner == Owner::Stack))
      return false;
  return std::nullopt;
}

Fact Interpreter::compare(Operation *op, State &state) {
  arith::CmpIPredicate predicate = cast<arith::CmpIOp>(op).getPredicate();
  Fact left = get(op->getOperand(0), state),
       right = get(op->getOperand(1), state);
  if (left.kind == Fact::Constant && right.kind == Fact::Constant)
    return makeTruth(arith::applyCmpPredicate(predicate,
                                              APInt(64, left.number, true),
                                              APInt(64, right.number, true)));
  Fact result = makeUnknown(op->getResult(0), state);
  bool isEquality = predicate == arith::CmpIPredicate::eq;
  if (left.kind == Fact::Address &&
      (isEquality || predicate == arith::CmpIPredicate::ne)) {
    if (std::optional<bool> same = areSameAddress(left, right, state))
      return makeTruth(*same == isEquality);
    state[result].isHidden = true;
  }
  state[result].isHidden |=
      left.kind == Fact::Truth || right.kind == Fact::Truth;
  return result;
}

/// Of `and`, `or` or `xor`; nothing if neither side is decided.
static Fact combine(Operation *op, Fact left, Fact right, const State &state) {
  if (!state.getTruth(right))
    std::swap(left, right);
  std::optional<bool> known = state.getTruth(right);
  if (!known)
    return {};
  if (!isa<arith::XOrIOp>(op))
    return *known == isa<arith::OrIOp>(op) ? makeTruth(*known) : left;
  if (std::optional<bool> other = state.getTruth(left))
    return makeTruth(*other != *known);
  left.flags ^= *known ? Fact::Negated : 0;
  return left;
}

bool Interpreter::runScalarOp(Operation *op, State &state) {
  if (op->getNumResults() != 1)
    return false;
  Value result = op->getResult(0);
  if (isa<arith::ConstantOp>(op) && !isBuffer(result))
    return true;
  if (auto constant = dyn_cast<func::ConstantOp>(op)) {
    set(result,
        {Fact::Function, functionValues.insert(symbols.lookupNearestSymbolFrom(
                             op, constant.getValueAttr()))},
        state);
    return true;
  }
  if (op->getNumOperands() == 0)
    return false;
  Fact first = get(op->getOperand(0), state), fact;
  bool isFlag = result.getType().isInteger(1);
  if (isFlag && isa<arith::CmpIOp>(op)) {
    fact = compare(op, state);
  } else if (isFlag && isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op)) {
    fact = combine(op, first, get(op->getOperand(1), state), state);
  } else if (first.kind == Fact::Buffer &&
             isa<memref::ExtractAlignedPointerAsIndexOp>(op)) {
    fact = {Fact::Address, first.number, first.flags & Fact::Shifted};
  } else if (first.kind == Fact::Buffer &&
             isa<UnrealizedConversionCastOp>(op) &&
             llvm::all_of(op->getUsers(), [](Operation *user) {
               auto field = dyn_cast<LLVM::ExtractValueOp>(user);
               return field && field.getPosition() == ArrayRef<int64_t>{0};
             })) {
    // The first field of a descriptor is the allocated pointer.
    fact = {Fact::Address, first.number, Fact::Allocated};
  } else if (first.kind == Fact::Address &&
             isa<LLVM::ExtractValueOp, LLVM::PtrToIntOp, arith::IndexCastOp>(
                 op)) {
    fact = first;
  } else if (!isFlag &&
             isa_and_present<arith::ArithDialect>(op->getDialect())) {
    for (Value operand : op->getOperands())
      if (Fact address = get(operand, state); address.kind == Fact::Address)
        fact = {Fact::Address, address.number, Fact::Shifted};
  }
  set(result, fact, state);
  return fact.kind != Fact::Nothing;
}

} // namespace tenure::check
