#include "Driver/Commands/Program.h"

#include "Async/Coroutines.h"
#include "Driver/Commands/Input.h"
#include "Driver/Commands/Output.h"
#include "tenure/Registration.h"

#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

namespace tenure {

static DialectRegistry getRegistry() {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerDialect(registry);
  return registry;
}

Program::Program(const CommonOptions &options)
    : options(options), sources(std::make_shared<llvm::SourceMgr>()),
      context(getRegistry()) {
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { print(diagnostic); });
}

void Program::print(const Diagnostic &diagnostic) const {
  clearProgress();
  auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  std::string prefix = place ? place.getFilename().str() : "tenure";
  if (place && place.getLine())
    prefix += ":" + llvm::utostr(place.getLine()) + ":" +
              llvm::utostr(place.getColumn());
  DiagnosticSeverity severity = diagnostic.getSeverity();
  raw_ostream &stream = llvm::errs();
  (severity == DiagnosticSeverity::Error
       ? llvm::WithColor::error(stream, prefix)
   : severity == DiagnosticSeverity::Warning
       ? llvm::WithColor::warning(stream, prefix)
       : llvm::WithColor::note(stream, prefix))
      << diagnostic.str() << '\n';

  // A line that holds a model's weights is not worth quoting.
  constexpr size_t longestQuote = 400;
  if (place && place.getLine() && place.getColumn() &&
      place.getFilename() == getSource().getBufferIdentifier()) {
    llvm::SMLoc start = sources->FindLocForLineAndColumn(
        sources->getMainFileID(), place.getLine(), 1);
    StringRef line = StringRef(start.getPointer()).take_until([](char c) {
      return c == '\n' || c == '\r';
    });
    if (!line.empty() && line.size() <= longestQuote) {
      stream << line << '\n';
      stream.indent(std::min<size_t>(place.getColumn() - 1, line.size()))
          << "^\n";
    }
  }
  for (const Diagnostic &note : diagnostic.getNotes())
    print(note);
}

Program *Program::load(const CommonOptions &options) {
  llvm::Expected<Target> target =
      Target::lookUp(options.pipeline.cpu, options.pipeline.features);
  if (!target) {
    (void)fail(target.takeError());
    return nullptr;
  }
  auto *program = new Program(options);
  llvm::BuryPointer(program);
  program->compileOptions = {*target, options.pipeline.optLevel,
                             options.sanitizer};
  program->module =
      readModule(options.input, program->sources, program->context).release();
  return program->module ? program : nullptr;
}

/// Gives the name of `task` to a function that calls it and waits.
static func::FuncOp wrapInWait(async::FuncOp task, SymbolTable &symbols) {
  task.getContext()->loadDialect<func::FuncDialect>();
  ImplicitLocOpBuilder builder(task.getLoc(), task.getContext());
  StringAttr name = task.getSymNameAttr();
  (void)symbols.renameToUnique(task, {});
  auto wrapper = func::FuncOp::create(
      builder, name, builder.getFunctionType(task.getArgumentTypes(), {}));
  symbols.insert(wrapper);
  builder.setInsertionPointToStart(wrapper.addEntryBlock());
  SmallVector<Value> results =
      createAwaitedCall(builder, task, wrapper.getArguments());
  func::ReturnOp::create(builder, results);
  wrapper.setType(builder.getFunctionType(task.getArgumentTypes(),
                                          ValueRange(results).getTypes()));
  return wrapper;
}

FunctionOpInterface Program::selectEntry() {
  SymbolTable symbols(module);
  auto found = symbols.lookup<FunctionOpInterface>(options.entry);
  if (!found || found.isExternal()) {
    constexpr size_t mostNames = 5;
    SmallVector<std::string> names;
    for (auto function : module.getOps<FunctionOpInterface>())
      if (!function.isExternal() && names.size() < mostNames)
        names.push_back("@" + function.getName().str());
    (void)fail("'" + options.input + "' defines no function @" + options.entry +
               (names.empty()
                    ? ""
                    : "; choose the entry with -e, for example from " +
                          llvm::join(names, ", ")));
    return nullptr;
  }
  if (auto task = dyn_cast<async::FuncOp>(*found))
    found = wrapInWait(task, symbols);
  for (auto symbol : module.getOps<SymbolOpInterface>())
    symbol.setPrivate();
  found.setPublic();
  return found;
}

namespace {
struct Observer : PassInstrumentation {
  explicit Observer(function_ref<void(StringRef)> afterPass)
      : afterPass(afterPass) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    if (isa<ModuleOp>(op) && !pass->getArgument().empty())
      showProgress(pass->getArgument());
  }

  void runAfterPass(Pass *pass, Operation *op) override {
    if (afterPass && isa<ModuleOp>(op))
      afterPass(pass->getArgument());
  }

  function_ref<void(StringRef)> afterPass;
};
} // namespace

LogicalResult Program::lower(ModuleOp copy, const PipelineOptions &pipeline,
                             function_ref<void(StringRef)> afterPass) {
  PassManager passes(&context, ModuleOp::getOperationName());
  passes.addInstrumentation(std::make_unique<Observer>(afterPass));
  if (options.printPasses) {
    context.disableMultithreading();
    passes.enableIRPrinting([](Pass *, Operation *) { return false; },
                            [](Pass *, Operation *) { return true; },
                            /*printModuleScope=*/false,
                            /*printAfterOnlyOnChange=*/true,
                            /*printAfterOnlyOnFailure=*/false, llvm::errs(),
                            OpPrintingFlags().elideLargeElementsAttrs());
  }
  if (options.timePasses)
    passes.enableTiming();
  if (llvm::Error error = buildPipeline(passes, pipeline))
    return fail(std::move(error));
  // A sanitizer's report then names lines of the program.
  if (options.sanitizer != Sanitizer::None && !pipeline.stopAtLoops)
    passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
  return passes.run(copy);
}

LogicalResult Program::checkSymbols(ModuleOp lowered,
                                    const llvm::Module &translated,
                                    const Libraries &libraries) {
  for (auto function : lowered.getOps<LLVM::LLVMFuncOp>()) {
    const llvm::Function *needed = translated.getFunction(function.getName());
    if (needed && needed->isDeclaration() && !needed->use_empty() &&
        !needed->isIntrinsic() && !libraries.find(needed->getName()))
      return emitError(function.getLoc())
             << "no library defines '" << function.getName()
             << "'; name one with --shared-libs";
  }
  return success();
}

} // namespace tenure
