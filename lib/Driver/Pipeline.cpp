#include "tenure/Pipeline.h"

#include "Codegen/Target.h"
#include "Driver/Shield.h"
#include "tenure/Async/Passes.h"
#include "tenure/Codegen/Passes.h"
#include "tenure/Driver/Passes.h"
#include "tenure/Fusion/Passes.h"
#include "tenure/Ownership/Passes.h"
#include "tenure/Planning/Passes.h"
#include "tenure/Schedule/Passes.h"

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace tenure {

/// The passes for each function, which run in parallel.
static OpPassManager &eachFunction(OpPassManager &passes) {
  return passes.nestAny();
}

static void addCleanup(OpPassManager &passes) {
  OpPassManager &function = eachFunction(passes);
  function.addPass(createExactCanonicalizerPass());
  function.addPass(createCSEPass());
}

static void addTosaToLinalg(OpPassManager &passes) {
  passes.addPass(createTosaToMLProgram());
  OpPassManager &function = eachFunction(passes);
  function.addPass(createPrepareTosaPass());
  function.addPass(createTosaToSCFPass());
  function.addPass(tosa::createTosaToLinalgNamed());
  function.addPass(tosa::createTosaToLinalg());
  function.addPass(createTosaToArithPass({.includeApplyRescale = true}));
  function.addPass(createTosaToTensorPass());
}

static void addFront(OpPassManager &passes, const PipelineOptions &options) {
  passes.addPass(createSymbolDCEPass());
  passes.addPass(createShieldPass());
  addTosaToLinalg(passes);
  passes.addPass(createConvertElementwiseToLinalgPass());
  passes.addPass(createBufferizePass());
  passes.addPass(createPlainMemRefsPass());
  if (options.fastMath)
    passes.addPass(createFastMathPass());
}

static void addLoopOptimisation(OpPassManager &passes,
                                const PipelineOptions &options,
                                const Target &target) {
  // Equal sizes become the same value.
  addCleanup(passes);
  passes.addPass(createEstimateTasksPass());
  passes.addPass(
      createFusePass({.l2Bytes = target.l2Bytes, .threads = options.threads}));
  addCleanup(passes);
  passes.addPass(createReuseBuffersPass());
  passes.addPass(createSchedulePass({.vectorBits = target.vectorBits,
                                     .vectorRegisters = target.vectorRegisters,
                                     .l1Bytes = target.l1Bytes,
                                     .l2Bytes = target.l2Bytes,
                                     .threads = options.threads}));
  addCleanup(passes);
}

static void addTasks(OpPassManager &passes) {
  passes.addPass(createAsyncToCoroPass());
  passes.addPass(createRefCountPass());
  passes.addPass(createAsyncToLLVMPass());
}

/// Leaves scf, arith, math, 1-D transfers, and plain loads and stores.
static void addLoopLowering(OpPassManager &passes) {
  passes.nest<func::FuncOp>().addPass(vector::createLowerVectorMaskPass());
  passes.nest<func::FuncOp>().addPass(
      vector::createLowerVectorMultiReductionPass());
  OpPassManager &function = eachFunction(passes);
  function.addPass(createConvertComplexToStandardPass());
  function.addPass(memref::createExpandOpsPass());
  function.addPass(affine::createAffineExpandIndexOpsPass());
  function.addPass(createLowerAffinePass());
  function.addPass(createExpandOpsPass());
  function.addPass(createConvertVectorToSCFPass());
  function.addPass(memref::createExpandStridedMetadataPass());
  function.addPass(createLowerAffinePass());
  function.addPass(createCSEPass());
}

static void addBack(OpPassManager &passes, const Target &target) {
  passes.addPass(createConvertBufferizationToMemRefPass());
  OpPassManager &toLoops = eachFunction(passes);
  toLoops.addPass(memref::createExpandReallocPass());
  toLoops.addPass(createConvertLinalgToLoopsPass());
  toLoops.addPass(createLowerCopiesPass());
  passes.addPass(createOutlinePass());
  addLoopLowering(passes);
  passes.addPass(createLowerMathPass(
      {.fma = target.hasFma,
       .libmvecBits = target.triple.isX86() ? target.vectorBits : 0}));
  passes.addPass(createConvertMathToFuncs());
  passes.addPass(createBoundStackPass());
  OpPassManager &function = eachFunction(passes);
  function.addPass(createSCFToControlFlowPass());
  function.addPass(createLowerAffinePass());
  function.addPass(createExpandOpsPass());
  passes.addPass(createConvertVectorToLLVMPass());
  passes.addPass(createToLLVMPass());
}

llvm::Error buildPipeline(OpPassManager &passes,
                          const PipelineOptions &options) {
  llvm::Expected<Target> target = Target::lookUp(options.cpu, options.features);
  if (!target)
    return target.takeError();
  addFront(passes, options);
  if (options.optLevel > 0)
    addLoopOptimisation(passes, options, *target);
  passes.addPass(createPropagateFailuresPass());
  passes.addPass(createDeallocPass());
  if (options.optLevel > 0)
    passes.addPass(createPlanMemoryPass());
  if (options.stopAtLoops)
    return llvm::Error::success();
  addTasks(passes);
  addBack(passes, *target);
  return llvm::Error::success();
}

namespace {
struct PipelineFlags : PassPipelineOptions<PipelineFlags> {
  Option<std::string> cpu{*this, "cpu",
                          llvm::cl::desc("Processor (default: the host)")};
  Option<unsigned> threads{
      *this, "threads", llvm::cl::init(0),
      llvm::cl::desc("Most threads for one loop (default: all cores)")};
  Option<unsigned> optLevel{
      *this, "opt-level", llvm::cl::init(2),
      llvm::cl::desc("0 neither fuses, schedules nor plans memory")};
  Option<bool> fastMath{*this, "fast-math",
                        llvm::cl::desc("Allow FMA and reassociation")};
  Option<bool> stopAtLoops{*this, "stop-at-loops",
                           llvm::cl::desc("Leave tasks and loops unlowered")};
};
} // namespace

void registerPipeline() {
  registerPassPipeline(
      "tenure-pipeline", "Compile a module to the LLVM dialect",
      [](OpPassManager &passes, StringRef text,
         function_ref<LogicalResult(const Twine &)> onError) {
        PipelineFlags flags;
        if (failed(flags.parseFromString(text)))
          return failure();
        PipelineOptions options;
        options.cpu = flags.cpu;
        options.threads = flags.threads;
        options.optLevel = flags.optLevel;
        options.fastMath = flags.fastMath;
        options.stopAtLoops = flags.stopAtLoops;
        llvm::Error error = buildPipeline(passes, options);
        return error ? onError(toString(std::move(error))) : success();
      },
      [](function_ref<void(const mlir::detail::PassOptions &)> describe) {
        describe(PipelineFlags());
      });
}

} // namespace tenure
