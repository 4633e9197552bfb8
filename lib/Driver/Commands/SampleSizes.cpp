#include "Driver/Commands/SampleSizes.h"

#include "Analysis/AddressRange.h"
#include "Analysis/Roots.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tenure {

/// Also the distance between the addresses of two buffers.
static constexpr int64_t mostBytes = int64_t(1) << 48;

int64_t SampleSizes::get(OpFoldResult integer) const {
  if (std::optional<int64_t> constant = getConstantIntValue(integer))
    return *constant;
  auto value = cast<Value>(integer);
  bool isCounter =
      isa<BlockArgument>(value) &&
      isa<LoopLikeOpInterface>(value.getParentBlock()->getParentOp());
  return integers.lookup_or(value, isCounter                      ? 0
                                   : value.getType().isInteger(1) ? 1
                                                                  : unknown);
}

SmallVector<int64_t> SampleSizes::getShape(Value buffer) const {
  if (auto known = shapes.find(buffer); known != shapes.end())
    return known->second;
  auto type = dyn_cast<MemRefType>(buffer.getType());
  SmallVector<int64_t> shape(type ? type.getShape() : ArrayRef(unknown));
  llvm::replace(shape, ShapedType::kDynamic, unknown);
  return shape;
}

int64_t SampleSizes::getBytes(Value buffer) const {
  uint64_t bytes = getElementBytes(getElementTypeOrSelf(buffer)).value_or(0);
  for (int64_t size : getShape(buffer))
    bytes =
        llvm::SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(size, 0));
  return std::min<uint64_t>(bytes, mostBytes);
}

void SampleSizes::fold(Operation *op) {
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands()) {
    Type type = operand.getType();
    if (!type.isIntOrIndex())
      return;
    unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
    operands.push_back(
        IntegerAttr::get(type, APInt(width, get(operand), /*isSigned=*/true,
                                     /*implicitTrunc=*/true)));
  }
  SmallVector<OpFoldResult> results;
  if (succeeded(op->fold(operands, results)))
    for (auto [result, folded] : llvm::zip(op->getResults(), results))
      if (isa<Value>(folded) || getConstantIntValue(folded)) {
        int64_t number = get(folded);
        integers[result] = number;
      }
}

void SampleSizes::evaluate(Operation *op) {
  if (op->getNumResults() == 0 || op->getNumOperands() == 0 ||
      op->getNumRegions() != 0)
    return;
  Value result = op->getResult(0);
  auto setShape = [&](ArrayRef<OpFoldResult> sizes) {
    auto shape = llvm::map_to_vector(
        sizes, [&](OpFoldResult size) { return get(size); });
    shapes[result] = std::move(shape);
  };
  if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
    setShape(alloc.getMixedSizes());
  } else if (auto view = dyn_cast<memref::ViewOp>(op)) {
    setShape(getMixedValues(view.getType().getShape(), view.getSizes(),
                            op->getContext()));
  } else if (auto part = dyn_cast<memref::SubViewOp>(op)) {
    if (part.getSourceType().getRank() == part.getType().getRank())
      setShape(part.getMixedSizes());
  } else if (isa<memref::CastOp>(op)) {
    SmallVector<int64_t> shape = getShape(op->getOperand(0));
    shapes[result] = std::move(shape);
  } else if (auto dim = dyn_cast<memref::DimOp>(op)) {
    SmallVector<int64_t> shape = getShape(dim.getSource());
    if (uint64_t position = get(dim.getIndex()); position < shape.size())
      integers[result] = shape[position];
  } else if (isa<memref::ExtractAlignedPointerAsIndexOp>(op)) {
    uint64_t next = addresses.size() * mostBytes;
    integers[result] =
        addresses.try_emplace(getRoot(op->getOperand(0)), next).first->second;
  } else if (result.getType().isIntOrIndex() &&
             isa_and_present<arith::ArithDialect, affine::AffineDialect>(
                 op->getDialect())) {
    fold(op);
  }
}

} // namespace tenure
