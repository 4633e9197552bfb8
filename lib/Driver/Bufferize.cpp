#include "tenure/Driver/Passes.h"

#include "Dialect/Marks.h"
#include "Driver/PrepareTensors.h"
#include "Driver/Shield.h"
#include "Driver/TaskTensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "tenure/Driver/Passes.h.inc"

static bool isRestrictUse(Operation *user) {
  if (auto source = dyn_cast<bufferization::ToTensorOp>(user))
    return source.getRestrict();
  if (auto sink = dyn_cast<bufferization::MaterializeInDestinationOp>(user))
    return sink.getRestrict();
  return false;
}

static bool isDistinct(BlockArgument argument) {
  if (isa<TensorType>(argument.getType()))
    return true;
  return llvm::any_of(argument.getUsers(), isRestrictUse) &&
         llvm::all_of(argument.getUsers(), [](Operation *user) {
           return isRestrictUse(user) || isa<memref::DimOp>(user);
         });
}

static void markArguments(func::FuncOp function) {
  if (function.isExternal())
    return;
  Builder builder(function);
  StringRef writable = bufferization::BufferizationDialect::kWritableAttrName;
  for (BlockArgument argument : function.getArguments()) {
    unsigned index = argument.getArgNumber();
    if (isDistinct(argument))
      function.setArgAttr(index, distinctAttrName, builder.getUnitAttr());
    if (function.isPublic() && isa<TensorType>(argument.getType()) &&
        !function.getArgAttr(index, writable))
      function.setArgAttr(index, writable, builder.getBoolAttr(false));
  }
}

static bool hasTensors(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        auto isTensor = llvm::IsaPred<TensorType>;
        auto function = dyn_cast<FunctionOpInterface>(op);
        bool found =
            llvm::any_of(op->getResultTypes(), isTensor) ||
            (function && (llvm::any_of(function.getArgumentTypes(), isTensor) ||
                          llvm::any_of(function.getResultTypes(), isTensor)));
        return found ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static OpPassManager getSimplification() {
  OpPassManager passes(ModuleOp::getOperationName());
  OpPassManager &function = passes.nestAny();
  function.addPass(createExactCanonicalizerPass());
  function.addPass(memref::createResolveShapedTypeResultDimsPass());
  function.addPass(createCSEPass());
  return passes;
}

static OpPassManager getBufferization() {
  OpPassManager passes(ModuleOp::getOperationName());
  passes.addPass(bufferization::createEmptyTensorEliminationPass());
  passes.addPass(bufferization::createEmptyTensorToAllocTensorPass());
  bufferization::OneShotBufferizePassOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferizeFunctionBoundaries = true;
  options.functionBoundaryTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  passes.addPass(bufferization::createOneShotBufferizePass(options));
  return passes;
}

namespace {
struct BufferizePass : impl::BufferizePassBase<BufferizePass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<linalg::LinalgDialect, scf::SCFDialect>();
    getSimplification().getDependentDialects(registry);
    getBufferization().getDependentDialects(registry);
  }

  LogicalResult bufferize(ModuleOp module) {
    module.walk(markArguments);
    if (failed(expandAggregates(module)))
      return module.emitError("cannot expand the tensor ops of this module");
    if (!hasTensors(module))
      return success();
    OpPassManager simplification = getSimplification();
    if (failed(runPipeline(simplification, module)))
      return failure();
    bufferizeTaskBoundaries(module);
    separateTensors(module);
    OpPassManager bufferization = getBufferization();
    return runPipeline(bufferization, module);
  }

  void runOnOperation() override {
    if (failed(bufferize(getOperation())))
      signalPassFailure();
  }
};
} // namespace
} // namespace tenure
