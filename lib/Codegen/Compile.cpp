#include "Codegen/Compile.h"

#include "Codegen/CoroutineFrames.h"
#include "Dialect/Marks.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Instrumentation/AddressSanitizer.h"
#include "llvm/Transforms/Instrumentation/ThreadSanitizer.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace tenure {

std::optional<LLVMProgram> translate(mlir::ModuleOp module,
                                     const Target &target) {
  mlir::Builder builder(module);
  DataLayout layout = target.createMachine(0)->createDataLayout();
  module->setAttr(mlir::LLVM::LLVMDialect::getDataLayoutAttrName(),
                  builder.getStringAttr(layout.getStringRepresentation()));
  module->setAttr(mlir::LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(target.triple.str()));

  LLVMProgram program;
  program.constants = detachLargeConstants(module);
  program.context = std::make_unique<LLVMContext>();
  program.module =
      mlir::translateModuleToLLVMIR(module, *program.context, "tenure");
  if (!program.module)
    return std::nullopt;
  program.module->setPICLevel(PICLevel::BigPIC);
  // The optimiser drops declarations that nothing uses.
  SmallVector<GlobalValue *> exported;
  for (const LargeConstant &constant : program.constants)
    if (constant.isExported)
      exported.push_back(program.module->getNamedGlobal(constant.name));
  if (!exported.empty())
    appendToCompilerUsed(*program.module, exported);
  return program;
}

static void setFunctionAttributes(Function &function,
                                  const CompileOptions &options) {
  const Target &target = options.target;
  function.addFnAttr("target-cpu", target.cpu);
  if (!target.features.empty())
    function.addFnAttr("target-features", target.features);
  if (target.triple.isX86())
    function.addFnAttr("prefer-vector-width", utostr(target.vectorBits));
  function.setUWTableKind(UWTableKind::Default);
  // A call within a shared library goes to that library's function.
  function.setDSOLocal(true);
  if (options.sanitizer == Sanitizer::Address)
    function.addFnAttr(Attribute::SanitizeAddress);
  if (options.sanitizer == Sanitizer::Thread)
    function.addFnAttr(Attribute::SanitizeThread);
}

static void addSanitizer(ModulePassManager &passes, Sanitizer sanitizer) {
  if (sanitizer == Sanitizer::Address)
    passes.addPass(AddressSanitizerPass(AddressSanitizerOptions()));
  if (sanitizer == Sanitizer::Thread) {
    passes.addPass(ModuleThreadSanitizerPass());
    passes.addPass(createModuleToFunctionPassAdaptor(ThreadSanitizerPass()));
  }
}

static void optimise(Module &module, TargetMachine &machine,
                     const CompileOptions &options) {
  for (Function &function : module)
    if (!function.isDeclaration())
      setFunctionAttributes(function, options);

  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = options.optLevel >= 2;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, tuning);
  builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager &passes, OptimizationLevel) {
        passes.addPass(PinStackObjectsPass());
      });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  const OptimizationLevel levels[] = {
      OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
      OptimizationLevel::O3};
  ModulePassManager passes =
      builder.buildPerModuleDefaultPipeline(levels[options.optLevel]);
  addSanitizer(passes, options.sanitizer);
  passes.run(module, modules);
}

Code compileWhole(LLVMProgram program, const CompileOptions &options,
                  CodeFormat format) {
  Module &module = *program.module;
  std::unique_ptr<TargetMachine> machine =
      options.target.createMachine(options.optLevel);
  optimise(module, *machine, options);
  attachLargeConstants(module, program.constants);

  Code code;
  raw_svector_ostream stream(code);
  if (format == CodeFormat::LLVMText) {
    module.print(stream, nullptr);
    return code;
  }
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr,
                               format == CodeFormat::Object
                                   ? CodeGenFileType::ObjectFile
                                   : CodeGenFileType::AssemblyFile);
  passes.run(module);
  return code;
}

namespace {
/// Kernels that are compiled together, and the local symbols that they use.
struct Part {
  SmallVector<Function *> kernels;
  SmallPtrSet<const GlobalValue *, 16> definitions;
  size_t instructions = 0;

  void include(const Value *value) {
    auto *global = dyn_cast<GlobalValue>(value);
    if (!global) {
      if (auto *expression = dyn_cast<ConstantExpr>(value))
        for (const Value *operand : expression->operands())
          include(operand);
      return;
    }
    if (!global->hasLocalLinkage() || !definitions.insert(global).second)
      return;
    if (auto *function = dyn_cast<Function>(global)) {
      instructions += function->getInstructionCount();
      for (const Instruction &instruction : llvm::instructions(function))
        for (const Value *operand : instruction.operands())
          include(operand);
    }
  }
};
} // namespace

static std::vector<Part> partition(Module &module) {
  // Enough to outweigh the cost of setting up LLVM for one more module.
  constexpr size_t partInstructions = 3000;
  std::vector<Part> parts;
  for (Function &function : module) {
    if (!function.hasFnAttribute(kernelAttrName))
      continue;
    if (parts.empty() || parts.back().instructions >= partInstructions)
      parts.emplace_back();
    parts.back().kernels.push_back(&function);
    parts.back().include(&function);
  }
  return parts;
}

/// Moves the kernels of `part` out of `module`, as bitcode: each thread needs
/// an LLVM context of its own.
static Code extract(Module &module, const Part &part) {
  ValueToValueMapTy mapping;
  std::unique_ptr<Module> copy =
      CloneModule(module, mapping, [&](const GlobalValue *global) {
        return part.definitions.contains(global);
      });
  for (GlobalVariable &global : make_early_inc_range(copy->globals()))
    if (global.isDeclaration() && global.use_empty())
      global.eraseFromParent();
  for (Function *kernel : part.kernels) {
    kernel->deleteBody();
    for (Function *function : {kernel, cast<Function>(mapping[kernel])}) {
      function->setLinkage(GlobalValue::ExternalLinkage);
      function->setVisibility(GlobalValue::HiddenVisibility);
    }
  }
  Code bitcode;
  raw_svector_ostream stream(bitcode);
  WriteBitcodeToFile(*copy, stream);
  return bitcode;
}

std::vector<Code> compileInParts(LLVMProgram program,
                                 const CompileOptions &options) {
  std::vector<Part> parts = partition(*program.module);
  std::vector<Code> objects(parts.size() + 1);
  DefaultThreadPool pool;
  for (size_t index = 0; index < parts.size(); ++index) {
    Code &object = objects[index + 1];
    object = extract(*program.module, parts[index]);
    pool.async([&object, &options] {
      LLVMProgram part;
      part.context = std::make_unique<LLVMContext>();
      part.module = cantFail(
          parseBitcodeFile(MemoryBufferRef(object, "tenure"), *part.context));
      object = compileWhole(std::move(part), options, CodeFormat::Object);
    });
  }
  objects.front() =
      compileWhole(std::move(program), options, CodeFormat::Object);
  pool.wait();
  return objects;
}

} // namespace tenure
