#include "Analysis/AddressRange.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tenure {

std::optional<uint64_t> getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    if (std::optional<uint64_t> part =
            getElementBytes(complex.getElementType()))
      return 2 * *part;
  auto vector = dyn_cast<VectorType>(type);
  Type scalar = vector ? vector.getElementType() : type;
  if (!scalar.isIntOrIndexOrFloat() || (vector && vector.isScalable()))
    return std::nullopt;
  uint64_t bits = scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
  int64_t lanes = vector && vector.getRank() ? vector.getShape().back() : 1;
  // LLVM pads a scalar or a row of lanes to a power of two, and aligns it so.
  uint64_t row = llvm::PowerOf2Ceil(llvm::divideCeil(bits * lanes, 8));
  if (!row || row > 64)
    return std::nullopt;
  return vector ? row * (vector.getNumElements() / lanes) : row;
}

bool hasAddressRange(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.isStrided() &&
         getElementBytes(buffer.getElementType());
}

AddressRange createAddressRange(ImplicitLocOpBuilder &builder, Value buffer) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  auto type = cast<MemRefType>(buffer.getType());
  auto layout = memref::ExtractStridedMetadataOp::create(builder, buffer);
  Value zero = constant(0), one = constant(1);
  Value low = layout.getOffset(),
        high = arith::AddIOp::create(builder, low, one);
  for (auto [size, stride] :
       llvm::zip(layout.getSizes(), layout.getStrides())) {
    Value reach = arith::MulIOp::create(
        builder, arith::SubIOp::create(builder, size, one), stride);
    low = arith::AddIOp::create(builder, low,
                                arith::MinSIOp::create(builder, reach, zero));
    high = arith::AddIOp::create(builder, high,
                                 arith::MaxSIOp::create(builder, reach, zero));
  }
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(builder, buffer);
  Value bytes = constant(*getElementBytes(type.getElementType()));
  auto locate = [&](Value element) -> Value {
    return arith::AddIOp::create(
        builder, base, arith::MulIOp::create(builder, element, bytes));
  };
  return {locate(low), locate(high)};
}

Value createAreApart(ImplicitLocOpBuilder &builder, AddressRange first,
                     AddressRange second) {
  auto precedes = [&](AddressRange low, AddressRange high) -> Value {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, low.end,
                                 high.begin);
  };
  Value before = precedes(first, second), after = precedes(second, first);
  return arith::OrIOp::create(builder, before, after);
}

} // namespace tenure
