#include "Async/Payloads.h"

#include "Async/Coroutines.h"
#include "tenure/RuntimeABI.h"

using namespace mlir;

namespace tenure {

/// Whether `op` does no more with handles than pass them on within the module.
static bool keepsHandlesInside(Operation *op) {
  return llvm::is_contained(
      {"affine", "arith", "async", "cf", "func", "scf", "tenure"},
      op->getName().getDialectNamespace());
}

Payloads::Payloads(ModuleOp module, RuntimeBuilder &builder)
    : builder(builder), converter(module.getContext()) {
  converter.addConversion([](Type type) -> std::optional<Type> {
    return isCounted(type) ? std::optional(getLoweredType(type)) : std::nullopt;
  });
  AttrTypeWalker walker;
  walker.addWalk(
      [&](async::ValueType type) { exposed.insert(type.getValueType()); });
  module.walk([&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op);
        function && (function.isExternal() || !function.isPrivate()))
      walker.walk(function.getFunctionType());
    if (!keepsHandlesInside(op))
      for (Type type :
           llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
        walker.walk(type);
  });
}

bool Payloads::isBoxed(Type type) const {
  bool isWord = type.isIndex() || type.isF32() || type.isF64() ||
                (type.isInteger() && type.getIntOrFloatBitWidth() <= 64);
  return isWord && !exposed.contains(type);
}

Type Payloads::getStoredType(Type type) {
  if (Type converted = converter.convertType(type);
      converted && LLVM::isCompatibleType(converted))
    return converted;
  builder.fail() << "an async value or hold cannot keep " << type
                 << ", which has no form in LLVM";
  // The lowering goes on, with a type that every caller can use.
  return LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                          {builder.pointer, builder.pointer});
}

Value Payloads::getSize(Type type) {
  if (isBoxed(type))
    return builder.getI64(sizeof(int64_t));
  if (isa<UnrankedMemRefType>(type))
    return builder.getI64(TenureDescriptorWords * sizeof(int64_t));
  Value end = LLVM::GEPOp::create(builder, builder.pointer, getStoredType(type),
                                  builder.getNull(), LLVM::GEPArg(1));
  return LLVM::PtrToIntOp::create(builder, builder.getI64Type(), end);
}

Value Payloads::toWord(Value payload) {
  Value bits = builder.convert(payload, getStoredType(payload.getType()));
  Type integer = builder.getIntegerType(bits.getType().getIntOrFloatBitWidth());
  bits = builder.createOrFold<LLVM::BitcastOp>(integer, bits);
  if (integer.isInteger(64))
    return bits;
  return LLVM::ZExtOp::create(builder, builder.getI64Type(), bits);
}

void Payloads::store(Value payload, Value value) {
  Type type = payload.getType();
  if (auto attach = payload.getDefiningOp<AttachOp>())
    builder.call("tenureKeepWithValue", {value, attach.getHold()});
  else if (isCounted(type))
    builder.call("tenureKeepWithValue", {value, payload});

  Value storage = builder.getOffset(value, TenurePayloadOffset);
  if (isa<UnrankedMemRefType>(type))
    return storeUnranked(payload, storage);
  LLVM::StoreOp::create(builder,
                        isBoxed(type)
                            ? toWord(payload)
                            : builder.convert(payload, getStoredType(type)),
                        storage, TenurePayloadOffset);
}

Value Payloads::load(Value value, Type type) {
  Type stored = getStoredType(type);
  if (isBoxed(type)) {
    Value bits = builder.call("tenure.unbox", value);
    if (unsigned width = stored.getIntOrFloatBitWidth(); width < 64)
      bits =
          LLVM::TruncOp::create(builder, builder.getIntegerType(width), bits);
    return builder.convert(builder.createOrFold<LLVM::BitcastOp>(stored, bits),
                           type);
  }
  Value storage = builder.getOffset(value, TenurePayloadOffset);
  if (isa<UnrankedMemRefType>(type)) {
    // The memref may outlive the value.
    Value copy = builder.createSlots(TenureDescriptorWords);
    storeUnranked(viewUnranked(storage, type), copy);
    return viewUnranked(copy, type);
  }
  return builder.convert(
      LLVM::LoadOp::create(builder, stored, storage, TenurePayloadOffset),
      type);
}

Value Payloads::createReady(Value payload) {
  if (isBoxed(payload.getType()))
    return builder.call("tenure.box", toWord(payload));
  Value value =
      builder.call("tenureCreateReadyValue", getSize(payload.getType()));
  store(payload, value);
  return value;
}

Value Payloads::getAllocatedPointer(Value buffer) {
  Type stored = getStoredType(buffer.getType());

  Value descriptor = builder.convert(buffer, stored);
  if (isa<UnrankedMemRefType>(buffer.getType()))
    return LLVM::LoadOp::create(
        builder, builder.pointer,
        LLVM::ExtractValueOp::create(builder, descriptor, 1));
  return builder.createOrFold<LLVM::AddrSpaceCastOp>(
      builder.pointer, LLVM::ExtractValueOp::create(builder, descriptor, 0));
}

void Payloads::storeUnranked(Value buffer, Value storage) {
  Value pair = builder.convert(buffer, getStoredType(buffer.getType()));
  builder.call("tenureCopyDescriptor",
               {storage, LLVM::ExtractValueOp::create(builder, pair, 1),
                LLVM::ExtractValueOp::create(builder, pair, 0),
                builder.getLocationString()});
}

Value Payloads::viewUnranked(Value storage, Type type) {
  Value pair = LLVM::PoisonOp::create(builder, getStoredType(type));
  pair = LLVM::InsertValueOp::create(
      builder, pair,
      LLVM::LoadOp::create(builder, builder.getI64Type(), storage),
      ArrayRef<int64_t>{0});
  pair = LLVM::InsertValueOp::create(
      builder, pair, builder.getOffset(storage, sizeof(int64_t)), 1);
  return builder.convert(pair, type);
}

} // namespace tenure
