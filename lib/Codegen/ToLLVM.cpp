#include "tenure/Codegen/Passes.h"

#include "Codegen/Checks.h"
#include "Dialect/Marks.h"

#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_TOLLVMPASS
#include "tenure/Codegen/Passes.h.inc"

/// Removes what only Tenure's own analyses read.
static void dropAliasFacts(ModuleOp module) {
  for (auto function : module.getOps<FunctionOpInterface>())
    for (unsigned index = 0; index < function.getNumArguments(); ++index)
      for (StringRef name :
           {StringRef(distinctAttrName), StringRef("bufferization.access"),
            StringRef("bufferization.writable")})
        function.removeArgAttr(index, name);
  // LLVM would take two views of one arena for separate allocations.
  module.walk([](memref::DistinctObjectsOp op) {
    op.replaceAllUsesWith(op.getOperands());
    op.erase();
  });
}

static LogicalResult convertDialects(ModuleOp module) {
  MLIRContext *context = module.getContext();
  LowerToLLVMOptions options(context);
  options.useGenericFunctions = true;
  LLVMTypeConverter converter(context, options);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect>();
  RewritePatternSet patterns(context);
  for (Dialect *dialect : context->getLoadedDialects())
    if (auto *lowering = dyn_cast<ConvertToLLVMPatternInterface>(dialect))
      lowering->populateConvertToLLVMConversionPatterns(target, converter,
                                                        patterns);
  if (failed(applyPartialConversion(module, target, std::move(patterns))))
    return failure();
  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

/// Reports the first op that is not LLVM. A cast is usually only a symptom.
static LogicalResult refuseLeftovers(ModuleOp module) {
  Operation *leftover = nullptr;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa_and_present<LLVM::LLVMDialect>(op->getDialect()) &&
        (!leftover || (isa<UnrealizedConversionCastOp>(leftover) &&
                       !isa<UnrealizedConversionCastOp>(op))))
      leftover = op;
  });
  if (!leftover)
    return success();
  InFlightDiagnostic error = emitError(leftover->getLoc())
                             << "cannot lower '" << leftover->getName() << "'";
  if (leftover->getNumOperands() || leftover->getNumResults())
    error << " of type "
          << FunctionType::get(module.getContext(), leftover->getOperandTypes(),
                               leftover->getResultTypes());
  return error;
}

/// Makes calls of `chunk` run it on threads: the original moves to a new name,
/// and a function in its place packs the arguments for `tenureParallelFor`.
static void launchOnThreads(LLVM::LLVMFuncOp chunk, SymbolTable &symbols) {
  ImplicitLocOpBuilder builder(chunk.getLoc(), chunk.getContext());
  Type i64 = builder.getI64Type();
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  auto addFunction = [&](const Twine &name, ArrayRef<Type> arguments,
                         LLVM::Linkage linkage) {
    builder.clearInsertionPoint();
    auto function = LLVM::LLVMFuncOp::create(
        builder, name.str(),
        LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                    arguments),
        linkage);
    symbols.insert(function);
    return function;
  };
  auto parallelFor = symbols.lookup<LLVM::LLVMFuncOp>("tenureParallelFor");
  if (!parallelFor)
    parallelFor = addFunction("tenureParallelFor", {i64, pointer, pointer},
                              LLVM::Linkage::External);
  ArrayRef<Type> types = chunk.getArgumentTypes();
  auto contextType =
      LLVM::LLVMStructType::getLiteral(chunk.getContext(), types.drop_front());
  auto getField = [&](Value context, int32_t index) -> Value {
    return LLVM::GEPOp::create(builder, pointer, contextType, context,
                               ArrayRef<LLVM::GEPArg>{0, index});
  };

  auto body =
      addFunction(chunk.getName() + ".body", types, LLVM::Linkage::Internal);
  body.getBody().takeBody(chunk.getBody());

  auto entry = addFunction(chunk.getName() + ".entry", {pointer, i64},
                           LLVM::Linkage::Internal);
  builder.setInsertionPointToStart(entry.addEntryBlock(builder));
  SmallVector<Value> arguments{entry.getArgument(1)};
  for (auto [index, type] : llvm::enumerate(types.drop_front()))
    arguments.push_back(LLVM::LoadOp::create(
        builder, type, getField(entry.getArgument(0), index)));
  LLVM::CallOp::create(builder, body, arguments);
  LLVM::ReturnOp::create(builder, ValueRange());

  builder.setInsertionPointToStart(chunk.addEntryBlock(builder));
  Value context = LLVM::AllocaOp::create(
      builder, pointer, contextType, LLVM::ConstantOp::create(builder, i64, 1));
  for (auto [index, value] : llvm::enumerate(chunk.getArguments().drop_front()))
    LLVM::StoreOp::create(builder, value, getField(context, index));
  Value address = LLVM::AddressOfOp::create(builder, entry);
  LLVM::CallOp::create(builder, parallelFor,
                       ValueRange{chunk.getArgument(0), address, context});
  LLVM::ReturnOp::create(builder, ValueRange());
}

static void addLLVMAttribute(LLVM::LLVMFuncOp function, StringRef name) {
  SmallVector<Attribute> attributes;
  if (ArrayAttr existing = function.getPassthroughAttr())
    llvm::append_range(attributes, existing);
  attributes.push_back(StringAttr::get(function.getContext(), name));
  function.setPassthroughAttr(
      ArrayAttr::get(function.getContext(), attributes));
}

/// Turns the marks of earlier passes into what LLVM understands.
static void finishFunctions(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto function : llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>())) {
    if (function.isExternal())
      continue;
    if (function.isPrivate() &&
        function.getLinkage() == LLVM::Linkage::External)
      function.setLinkage(LLVM::Linkage::Internal);
    if (function->removeAttr(threadedAttrName))
      launchOnThreads(function, symbols);
    if (function->removeAttr(kernelAttrName)) {
      function.setNoInline(true);
      addLLVMAttribute(function, kernelAttrName);
    }
    // The version for overlapping arguments is rare, and not worth tuning.
    if (function->removeAttr(plainAttrName)) {
      function.setNoInline(true);
      addLLVMAttribute(function, "optsize");
    }
  }
}

/// With debug information, LLVM wants a location on every call.
static void inheritLocations(ModuleOp module) {
  module.getBody()->walk<WalkOrder::PreOrder>([](Operation *op) {
    if (isa<UnknownLoc>(op->getLoc()))
      op->setLoc(op->getParentOp()->getLoc());
  });
}

namespace {
struct ToLLVMPass : impl::ToLLVMPassBase<ToLLVMPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect, arith::ArithDialect>();
    registerConvertToLLVMDependentDialectLoading(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    dropAliasFacts(module);
    insertChecks(module);
    if (failed(convertDialects(module)) || failed(refuseLeftovers(module)))
      return signalPassFailure();
    finishFunctions(module);
    defineChecks(module);
    inheritLocations(module);
  }
};
} // namespace
} // namespace tenure
