#include "Planning/Sizes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tenure {

/// Above any real buffer, yet low enough for sums of many not to wrap.
static constexpr uint64_t maxPlannedBytes = uint64_t(1) << 46;
/// Where run-time counts saturate. The sum of two does not wrap.
static constexpr uint64_t saturatedBytes = uint64_t(1) << 62;

std::optional<uint64_t> getStaticBytes(Type element, ArrayRef<int64_t> shape) {
  std::optional<uint64_t> bytes = getElementBytes(element);
  if (!bytes || ShapedType::isDynamicShape(shape))
    return std::nullopt;
  for (uint64_t size : shape)
    bytes = llvm::SaturatingMultiply(*bytes, size);
  return *bytes <= maxPlannedBytes ? bytes : std::nullopt;
}

/// A constant that `size` does not exceed, as in the last tile of a loop.
static int64_t getSizeBound(Value size) {
  SmallVector<std::optional<int64_t>> bounds = {getConstantIntValue(size)};
  Operation *op = size.getDefiningOp();
  if (isa_and_present<arith::MinSIOp, arith::MinUIOp>(op))
    for (Value operand : op->getOperands())
      bounds.push_back(getConstantIntValue(operand));
  if (auto min = dyn_cast_if_present<affine::AffineMinOp>(op))
    for (AffineExpr bound : min.getMap().getResults())
      if (auto constant = dyn_cast<AffineConstantExpr>(bound))
        bounds.push_back(constant.getValue());
  for (std::optional<int64_t> bound : bounds)
    if (bound && *bound >= 0)
      return *bound;
  return ShapedType::kDynamic;
}

std::optional<uint64_t> getByteBound(memref::AllocOp alloc) {
  SmallVector<int64_t> shape(alloc.getType().getShape());
  auto operand = alloc.getDynamicSizes().begin();
  for (int64_t &size : shape)
    if (ShapedType::isDynamic(size))
      size = getSizeBound(*operand++);
  return getStaticBytes(alloc.getType().getElementType(), shape);
}

uint64_t estimateBytes(Type type) {
  constexpr uint64_t firstDynamicSize = 1 << 18, furtherDynamicSize = 1 << 8;
  auto buffer = cast<BaseMemRefType>(type);
  uint64_t bytes = getElementBytes(buffer.getElementType()).value_or(8);
  if (!buffer.hasRank())
    return bytes * firstDynamicSize;
  uint64_t guess = firstDynamicSize;
  for (int64_t size : buffer.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(
        bytes, ShapedType::isDynamic(size)
                   ? std::exchange(guess, furtherDynamicSize)
                   : size);
  return llvm::alignTo(std::clamp<uint64_t>(bytes, 1, maxPlannedBytes),
                       arenaAlignment);
}

/// Sizes are mostly a few ops away from a shape, so the search stays shallow.
static bool areEqual(Value first, Value second, unsigned depth) {
  if (first == second)
    return true;
  Operation *left = first.getDefiningOp(), *right = second.getDefiningOp();
  if (!left || !right || !depth || left->getNumResults() != 1 ||
      left->getNumRegions() || !isPure(left))
    return false;
  return left->getName() == right->getName() &&
         first.getType() == second.getType() &&
         left->getAttrDictionary() == right->getAttrDictionary() &&
         llvm::equal(
             left->getOperands(), right->getOperands(),
             [&](Value a, Value b) { return areEqual(a, b, depth - 1); });
}

bool areEqual(Value first, Value second) { return areEqual(first, second, 4); }

bool isSizeOf(Value size, Value buffer, unsigned dim) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!type.isDynamicDim(dim))
    return isConstantIntValue(size, type.getDimSize(dim));
  if (auto query = size.getDefiningOp<memref::DimOp>())
    if (query.getSource() == buffer && query.getConstantIndex() == dim)
      return true;
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  return alloc &&
         areEqual(size, alloc.getDynamicSizes()[type.getDynamicDimIndex(dim)]);
}

bool hasShapeOf(Value buffer, memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  auto size = alloc.getDynamicSizes().begin();
  return buffer.getType() == type &&
         llvm::all_of(llvm::seq(type.getRank()), [&](unsigned dim) {
           return !type.isDynamicDim(dim) || isSizeOf(*size++, buffer, dim);
         });
}

Value ByteArithmetic::constant(uint64_t bytes) {
  Value &value = constants[bytes];
  if (!value)
    value = arith::ConstantIndexOp::create(builder, location, bytes);
  return value;
}

template <typename Op>
Value ByteArithmetic::emit(Value first, Value second) {
  Value &value = emitted[{TypeID::get<Op>(), first, second}];
  if (!value)
    value = Op::create(builder, location, first, second)->getResult(0);
  return value;
}

Value ByteArithmetic::add(Value first, Value second) {
  std::optional<int64_t> left = getConstantIntValue(first);
  std::optional<int64_t> right = getConstantIntValue(second);
  if (left && right)
    return constant(std::min(uint64_t(*left) + *right, saturatedBytes));
  if (left == 0)
    return second;
  Value sum = emit<arith::AddIOp>(first, second);
  return emit<arith::MinUIOp>(sum, constant(saturatedBytes));
}

Value ByteArithmetic::max(Value first, Value second) {
  std::optional<int64_t> left = getConstantIntValue(first);
  std::optional<int64_t> right = getConstantIntValue(second);
  if (left && right)
    return constant(std::max(*left, *right));
  return first == second || left == 0 ? second
                                      : emit<arith::MaxUIOp>(first, second);
}

Value ByteArithmetic::multiply(Value first, Value second) {
  Value limit = constant(saturatedBytes);
  Value low = emit<arith::MulUIExtendedOp>(first, second);
  Value high = low.getDefiningOp()->getResult(1);
  // With `high` at most 1, the product below is 0 or `limit`.
  Value overflow = emit<arith::MinUIOp>(high, constant(1));
  Value floor = emit<arith::MulIOp>(overflow, limit);
  return emit<arith::MinUIOp>(emit<arith::MaxUIOp>(low, floor), limit);
}

Value ByteArithmetic::sizeOf(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  uint64_t factor = getStaticBytes(type.getElementType(),
                                   llvm::filter_to_vector(type.getShape(),
                                                          ShapedType::isStatic))
                        .value_or(saturatedBytes);
  if (type.hasStaticShape())
    return constant(llvm::alignTo(factor, arenaAlignment));
  Value bytes = constant(factor);
  for (Value size : alloc.getDynamicSizes())
    bytes = multiply(bytes, size);
  if (factor % arenaAlignment == 0)
    return bytes;
  Value padded = emit<arith::AddIOp>(bytes, constant(arenaAlignment - 1));
  return emit<arith::AndIOp>(padded, constant(-arenaAlignment));
}

} // namespace tenure
