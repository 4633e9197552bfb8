#include "Ownership/Buffers.h"

#include "Analysis/Roots.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

void BufferBuilder::moveBefore(Operation *op) {
  setInsertionPoint(op);
  setLoc(op->getLoc());
}

void BufferBuilder::moveAfter(Operation *op) {
  setInsertionPointAfter(op);
  setLoc(op->getLoc());
}

void BufferBuilder::moveAfter(Value value) {
  setInsertionPointAfterValue(value);
  setLoc(value.getLoc());
}

Value BufferBuilder::materialize(Condition condition) {
  if (condition.value)
    return condition.value;
  return arith::ConstantOp::create(*this, getBoolAttr(condition.constant));
}

Condition BufferBuilder::both(Condition a, Condition b) {
  if (a.is(false) || b.is(true))
    return a;
  if (b.is(false) || a.is(true))
    return b;
  return Condition(arith::AndIOp::create(*this, a.value, b.value));
}

Condition BufferBuilder::either(Condition a, Condition b) {
  if (a.is(true) || b.is(false))
    return a;
  if (b.is(true) || a.is(false))
    return b;
  return Condition(arith::OrIOp::create(*this, a.value, b.value));
}

Condition BufferBuilder::negate(Condition condition) {
  if (!condition.value)
    return !condition.constant;
  return Condition(
      arith::XOrIOp::create(*this, condition.value, materialize(true)));
}

Condition BufferBuilder::choose(Value which, Condition first,
                                Condition second) {
  if (second.is(false))
    return both(Condition(which), first);
  if (first.is(true))
    return either(Condition(which), second);
  Value ifTrue = materialize(first), ifFalse = materialize(second);
  return Condition(arith::SelectOp::create(*this, which, ifTrue, ifFalse));
}

void BufferBuilder::when(Condition condition, function_ref<void()> build) {
  if (!condition.value)
    return condition.constant ? build() : void();
  auto guard = scf::IfOp::create(*this, condition.value, /*withElse=*/false);
  setInsertionPointToStart(guard.thenBlock());
  build();
  setInsertionPointAfter(guard);
}

Value BufferBuilder::pick(Condition condition, Type type,
                          function_ref<Value()> buildThen,
                          function_ref<Value()> buildElse) {
  if (!condition.value)
    return condition.constant ? buildThen() : buildElse();
  auto choice =
      scf::IfOp::create(*this, type, condition.value, /*withElse=*/true);
  setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(*this, buildThen());
  setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(*this, buildElse());
  setInsertionPointAfter(choice);
  return choice.getResult(0);
}

Value BufferBuilder::getBase(Value buffer) {
  if (auto type = dyn_cast<UnrankedMemRefType>(buffer.getType())) {
    auto scalar = MemRefType::get({}, type.getElementType(), AffineMap(),
                                  type.getMemorySpace());
    return memref::ReinterpretCastOp::create(
        *this, scalar, buffer, /*offset=*/int64_t(0), ArrayRef<int64_t>(),
        ArrayRef<int64_t>());
  }
  // No op takes a view with any other kind of layout.
  if (!cast<MemRefType>(buffer.getType()).isStrided())
    return buffer;
  return memref::ExtractStridedMetadataOp::create(*this, buffer)
      .getBaseBuffer();
}

/// Whether the LLVM descriptor of the base of `buffer` is known here.
static bool hasKnownDescriptor(Value buffer) {
  auto type = cast<BaseMemRefType>(buffer.getType());
  return (!type.hasRank() || cast<MemRefType>(type).isStrided()) &&
         (!type.getMemorySpace() || isa<IntegerAttr>(type.getMemorySpace()));
}

Value BufferBuilder::getAddress(Value buffer, bool allocated) {
  if (!allocated)
    return memref::ExtractAlignedPointerAsIndexOp::create(*this, buffer);
  // No memref op gives the allocated pointer. This cast cancels out when the
  // memref is lowered, by our pipeline or by a stock one.
  Value base = getBase(buffer);
  Type pointer = LLVM::LLVMPointerType::get(
      getContext(), cast<MemRefType>(base.getType()).getMemorySpaceAsInt());
  Type descriptor = LLVM::LLVMStructType::getLiteral(
      getContext(), {pointer, pointer, getI64Type()});
  Value fields =
      UnrealizedConversionCastOp::create(*this, descriptor, base).getResult(0);
  return LLVM::PtrToIntOp::create(
      *this, getI64Type(),
      LLVM::ExtractValueOp::create(*this, fields, ArrayRef<int64_t>{0}));
}

Condition BufferBuilder::isSameAllocation(Value a, Value b) {
  Value rootA = getRoot(a), rootB = getRoot(b);
  if (rootA == rootB || (isFreshAllocation(rootA) && isFreshAllocation(rootB)))
    return rootA == rootB;
  bool allocated = viewsShift && hasKnownDescriptor(a) && hasKnownDescriptor(b);
  Value first = getAddress(a, allocated), second = getAddress(b, allocated);
  return Condition(
      arith::CmpIOp::create(*this, arith::CmpIPredicate::eq, first, second));
}

/// A new buffer with the sizes and strides of `buffer`.
Value BufferBuilder::allocateStridedLike(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  auto metadata = memref::ExtractStridedMetadataOp::create(*this, buffer);
  Value zero = arith::ConstantIndexOp::create(*this, 0);
  Value one = arith::ConstantIndexOp::create(*this, 1);
  // How far the elements lie below and above the first one.
  Value below = zero, above = zero;
  for (auto [size, stride] :
       llvm::zip(metadata.getSizes(), metadata.getStrides())) {
    Value extent = arith::MulIOp::create(
        *this, arith::SubIOp::create(*this, size, one), stride);
    below = arith::SubIOp::create(*this, below,
                                  arith::MinSIOp::create(*this, extent, zero));
    above = arith::AddIOp::create(*this, above,
                                  arith::MaxSIOp::create(*this, extent, zero));
  }
  auto [strides, offset] = type.getStridesAndOffset();
  Value start = ShapedType::isDynamic(offset) ? below : metadata.getOffset();
  Value length = arith::AddIOp::create(
      *this, arith::AddIOp::create(*this, start, above), one);
  Value storage = memref::AllocOp::create(
      *this,
      MemRefType::get({ShapedType::kDynamic}, type.getElementType(),
                      AffineMap(), type.getMemorySpace()),
      length);
  auto mix = [&](ArrayRef<int64_t> known, ValueRange actual) {
    SmallVector<OpFoldResult> mixed;
    for (auto [constant, value] : llvm::zip(known, actual))
      mixed.push_back(ShapedType::isDynamic(constant)
                          ? OpFoldResult(value)
                          : OpFoldResult(getIndexAttr(constant)));
    return mixed;
  };
  return memref::ReinterpretCastOp::create(
      *this, type, storage, mix(offset, start).front(),
      mix(type.getShape(), metadata.getSizes()),
      mix(strides, metadata.getStrides()));
}

Value BufferBuilder::copy(Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type)
    return bufferization::CloneOp::create(*this, buffer);
  MemRefType dense = MemRefType::Builder(type).setLayout({});
  bool canBeDense =
      type.isStrided() && memref::CastOp::areCastCompatible(dense, type);
  Value fresh;
  if (type.isStrided() && !canBeDense) {
    fresh = allocateStridedLike(buffer);
  } else {
    SmallVector<Value> sizes;
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        sizes.push_back(memref::DimOp::create(*this, buffer, dim));
    fresh = memref::AllocOp::create(*this, canBeDense ? dense : type, sizes);
  }
  memref::CopyOp::create(*this, buffer, fresh);
  if (fresh.getType() != type)
    fresh = memref::CastOp::create(*this, type, fresh);
  return fresh;
}

Value BufferBuilder::giveAway(Value buffer, Condition isOwned) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!isOwned.is(true) && type && !type.isStrided() &&
      type.getLayout().getAffineMap().getNumSymbols() != 0) {
    emitError() << "cannot return a copy of a borrowed " << type
                << ": the symbols of its layout are not known here";
    return {};
  }
  return pick(
      isOwned, buffer.getType(), [&] { return buffer; },
      [&] { return copy(buffer); });
}

} // namespace tenure
