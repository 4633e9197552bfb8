#include "Async/RuntimeLibrary.h"

#include "Async/Coroutines.h"
#include "mlir/Parser/Parser.h"
#include "tenure/RuntimeABI.h"

using namespace mlir;

namespace tenure {

constexpr StringLiteral librarySource =
#include "Async/RuntimeLibrary.mlir.inc"
    ;
static_assert(TenureImmediateBit == 1 && TenureStateOffset == 8 &&
                  TenureStateDone == 1 && TenureFailureOffset == 16 &&
                  TenurePayloadOffset == 64,
              "the library spells these out");

Type getLoweredType(Type type) {
  if (isCounted(type) || isa<async::CoroHandleType>(type))
    return LLVM::LLVMPointerType::get(type.getContext());
  if (isa<async::CoroIdType, async::CoroStateType>(type))
    return LLVM::LLVMTokenType::get(type.getContext());
  auto function = dyn_cast<FunctionType>(type);
  if (!function)
    return type;
  return function.clone(
      llvm::map_to_vector(function.getInputs(), getLoweredType),
      llvm::map_to_vector(function.getResults(), getLoweredType));
}

void makeInternal(Operation *function) {
  SymbolTable::setSymbolVisibility(function, SymbolTable::Visibility::Private);
  function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(function->getContext(), LLVM::Linkage::Internal));
}

RuntimeBuilder::RuntimeBuilder(ModuleOp module)
    : ImplicitLocOpBuilder(module.getLoc(), module.getContext()),
      symbols(module), pointer(getType<LLVM::LLVMPointerType>()),
      library(parseSourceString<ModuleOp>(librarySource, getContext())) {
  assert(library && "the runtime library must parse");
}

InFlightDiagnostic RuntimeBuilder::fail() {
  anyFailed = true;
  return emitError();
}

Operation *RuntimeBuilder::import(StringAttr name) {
  if (Operation *known = imported.lookup(name))
    return known;
  Operation *original = library->lookupSymbol(name);
  assert(original && "no such function in the runtime library");
  imported[name] = original;

  auto function = dyn_cast<func::FuncOp>(original);
  if (Operation *existing = symbols.lookup(name)) {
    auto declared = dyn_cast<func::FuncOp>(existing);
    if (function ? !declared || getLoweredType(declared.getFunctionType()) !=
                                    function.getFunctionType()
                 : existing->getName() != original->getName()) {
      anyFailed = true;
      existing->emitError() << name << " clashes with a symbol of the runtime";
    }
    return original;
  }

  Operation *copy = original->clone();
  symbols.insert(copy);
  if (function && !function.isExternal()) {
    makeInternal(copy);
    copy->setAttr("passthrough", getStrArrayAttr({"alwaysinline"}));
  }
  copy->walk([&](Operation *op) {
    op->setLoc(getUnknownLoc());
    if (auto call = dyn_cast<func::CallOp>(op))
      import(call.getCalleeAttr().getAttr());
  });
  return original;
}

Value RuntimeBuilder::call(StringRef name, ValueRange arguments) {
  auto callee = cast<func::FuncOp>(import(getStringAttr(name)));
  auto op = func::CallOp::create(*this, callee, arguments);
  return op.getNumResults() ? op.getResult(0) : Value();
}

void RuntimeBuilder::limitInlining() {
  constexpr size_t mostInlinedCalls = 200;
  for (auto function : cast<ModuleOp>(symbols.getOp()).getOps<func::FuncOp>()) {
    SmallVector<func::CallOp> calls;
    function.walk([&](func::CallOp call) {
      StringAttr callee = call.getCalleeAttr().getAttr();
      if (imported.contains(callee) || coroutines.contains(callee))
        calls.push_back(call);
    });
    if (calls.size() > mostInlinedCalls ||
        rare.contains(function.getNameAttr()))
      for (func::CallOp call : calls)
        call.setNoInline(true);
  }
}

Value RuntimeBuilder::getAddress(StringRef name) {
  import(getStringAttr(name));
  return LLVM::AddressOfOp::create(*this, pointer, name);
}

Value RuntimeBuilder::getI64(int64_t value) {
  return LLVM::ConstantOp::create(*this, getI64Type(), value);
}

Value RuntimeBuilder::getNull() { return LLVM::ZeroOp::create(*this, pointer); }

Value RuntimeBuilder::getImmediate() {
  return LLVM::IntToPtrOp::create(*this, pointer, getI64(TenureImmediateBit));
}

Value RuntimeBuilder::getOffset(Value base, int32_t bytes) {
  return LLVM::GEPOp::create(*this, pointer, getI8Type(),
                             convert(base, pointer), LLVM::GEPArg(bytes));
}

Value RuntimeBuilder::createSlots(int64_t count) {
  return LLVM::AllocaOp::create(*this, pointer, pointer, getI64(count));
}

Value RuntimeBuilder::getString(StringRef text) {
  LLVM::GlobalOp &global = strings[text];
  if (!global) {
    OpBuilder detached(getContext());
    global = LLVM::GlobalOp::create(
        detached, getLoc(),
        LLVM::LLVMArrayType::get(getI8Type(), text.size() + 1),
        /*isConstant=*/true, LLVM::Linkage::Private,
        ("tenure.text" + Twine(strings.size())).str(),
        getStringAttr(text.str() + '\0'));
    symbols.insert(global);
  }
  return LLVM::AddressOfOp::create(*this, global);
}

std::string RuntimeBuilder::describeLocation() {
  auto place = getLoc()->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return (place.getFilename().getValue() + ":" + Twine(place.getLine()) + ":" +
          Twine(place.getColumn()))
      .str();
}

Value RuntimeBuilder::getLocationString() {
  return getString(describeLocation());
}

Value RuntimeBuilder::convert(Value value, Type type) {
  if (getLoweredType(value.getType()) == getLoweredType(type))
    return value;
  return UnrealizedConversionCastOp::create(*this, type, value).getResult(0);
}

void RuntimeBuilder::replace(Operation *op, Value result) {
  if (op->getNumResults() != 0) {
    Value old = op->getResult(0);
    result = convert(result, old.getType());
    result.setType(old.getType());
    old.replaceAllUsesWith(result);
  }
  op->erase();
}

} // namespace tenure
