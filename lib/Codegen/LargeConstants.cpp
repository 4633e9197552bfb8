#include "Codegen/LargeConstants.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace mlir;

namespace tenure {

/// The bytes of `value` as they lie in memory, if it is large and MLIR stores
/// it that way. A splat gives one element.
static ArrayRef<char> getLargeData(Attribute value) {
  constexpr int64_t minElements = 1024;
  auto elements = dyn_cast_if_present<ElementsAttr>(value);
  if (!elements || elements.getNumElements() < minElements ||
      !elements.getElementType().isIntOrFloat())
    return {};
  unsigned bits = elements.getElementType().getIntOrFloatBitWidth();
  if (bits < 8 || !llvm::isPowerOf2_32(bits))
    return {};
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value))
    return dense.getRawData();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    if (int64_t(resource.getData().size()) * 8 ==
        elements.getNumElements() * bits)
      return resource.getData();
  return {};
}

std::vector<LargeConstant> detachLargeConstants(ModuleOp module) {
  std::vector<LargeConstant> constants;
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    ArrayRef<char> bytes = getLargeData(global.getValueOrNull());
    LLVM::Linkage linkage = global.getLinkage();
    bool isExported = linkage == LLVM::Linkage::External;
    if (bytes.empty() || !(isExported || linkage == LLVM::Linkage::Private ||
                           linkage == LLVM::Linkage::Internal))
      continue;
    constants.push_back({global.getSymNameAttr(), bytes, isExported});
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
    global.setAlignment(
        std::max<uint64_t>(global.getAlignment().value_or(0), 64));
  }
  return constants;
}

static llvm::Constant *repeat(llvm::LLVMContext &context, ArrayRef<char> bytes,
                              uint64_t size) {
  llvm::Type *byte = llvm::Type::getInt8Ty(context);
  StringRef data(bytes.data(), bytes.size());
  if (data.size() == size)
    return llvm::ConstantDataArray::getRaw(data, size, byte);
  // Many rows share one constant, so a splat takes no memory until it is
  // written out.
  std::string row;
  for (uint64_t count = std::gcd(size / data.size(), uint64_t(1) << 12); count;
       --count)
    row += data;
  llvm::Constant *shared =
      llvm::ConstantDataArray::getRaw(row, row.size(), byte);
  std::vector<llvm::Constant *> rows(size / row.size(), shared);
  return llvm::ConstantArray::get(
      llvm::ArrayType::get(shared->getType(), rows.size()), rows);
}

void attachLargeConstants(llvm::Module &module,
                          ArrayRef<LargeConstant> constants) {
  for (const LargeConstant &constant : constants) {
    llvm::GlobalVariable *global = module.getNamedGlobal(constant.name);
    if (!global)
      continue;
    uint64_t size =
        module.getDataLayout().getTypeAllocSize(global->getValueType());
    global->replaceInitializer(
        repeat(module.getContext(), constant.bytes, size));
    if (!constant.isExported)
      global->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

} // namespace tenure
