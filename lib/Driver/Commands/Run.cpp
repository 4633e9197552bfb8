#include "Driver/Commands/Arguments.h"
#include "Driver/Commands/Benchmark.h"
#include "Driver/Commands/Output.h"
#include "Driver/Commands/Program.h"
#include "Driver/Commands/Verify.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

using namespace mlir;

namespace tenure {

/// Sanitizers must start with the process, so the program gets its own.
static int runSanitized(const CommonOptions &common) {
  SmallString<128> path;
  if (std::error_code problem =
          llvm::sys::fs::createTemporaryFile("tenure", "", path))
    return failed(fail("cannot create a temporary file: " + problem.message()));
  llvm::FileRemover remover(path);
  if (int status = build(common, {path.str().str(), Emit::Binary, ""}))
    return status;
  std::string problem;
  int status =
      llvm::sys::ExecuteAndWait(path, {path}, std::nullopt, {}, 0, 0, &problem);
  return status < 0 ? failed(fail("the program ended: " + problem)) : status;
}

namespace {
/// Where a `--output` takes its array from.
struct Destination {
  bool isResult;
  unsigned index;
  StringRef path;
};

class Runner {
public:
  Runner(const CommonOptions &common, const RunOptions &options,
         Program &program, Libraries libraries)
      : common(common), options(options), program(program),
        libraries(std::move(libraries)) {}

  /// The exit status.
  FailureOr<int> run();

private:
  LogicalResult checkResultType() const;
  FailureOr<SmallVector<Destination>> findDestinations() const;
  FailureOr<LoadedEntry> load(ModuleOp module, const PipelineOptions &pipeline);
  FailureOr<Outcome> execute(std::vector<Array> arguments);
  FailureOr<int> deliver(const Outcome &outcome,
                         ArrayRef<Destination> destinations) const;

  const CommonOptions &common;
  const RunOptions &options;
  Program &program;
  Libraries libraries;
  FunctionType type;
};
} // namespace

LogicalResult Runner::checkResultType() const {
  std::string actual = type.getNumResults() ? "" : "void";
  llvm::raw_string_ostream stream(actual);
  llvm::interleaveComma(type.getResults(), stream);
  if (options.resultType.empty() || options.resultType == "void" ||
      options.resultType == actual)
    return success();
  return fail("@" + common.entry + " returns " + actual + ", not " +
              options.resultType);
}

FailureOr<SmallVector<Destination>> Runner::findDestinations() const {
  SmallVector<Destination> destinations;
  unsigned results = 0;
  for (StringRef output : options.outputs) {
    auto [name, path] = output.split('=');
    unsigned index = 0;
    if (name.consume_front("arg") && llvm::to_integer(name, index, 10) &&
        !path.empty())
      destinations.push_back({false, index, path});
    else if (type.getNumResults() == 0)
      destinations.push_back(
          {false,
           unsigned(type.getNumInputs() - options.outputs.size() +
                    destinations.size()),
           output});
    else
      destinations.push_back({true, results++, output});

    const Destination &last = destinations.back();
    if (failed(checkNotInput(last.path, common.input)))
      return failure();
    if (last.isResult ? last.index >= type.getNumResults()
                      : last.index >= type.getNumInputs() ||
                            !isa<BaseMemRefType>(type.getInput(last.index)))
      return fail("@" + common.entry +
                  " has no result or memref argument for --output " + output);
  }
  return destinations;
}

FailureOr<LoadedEntry> Runner::load(ModuleOp module,
                                    const PipelineOptions &pipeline) {
  CompileOptions compileOptions = program.getCompileOptions();
  compileOptions.optLevel = pipeline.optLevel;
  if (failed(program.lower(module, pipeline)))
    return failure();
  showProgress("generating code");
  std::optional<LLVMProgram> translated =
      translate(module, compileOptions.target);
  if (!translated ||
      failed(Program::checkSymbols(module, *translated->module, libraries)))
    return failure();
  addInvoker(*translated->module, common.entry);
  addInitialiser(*translated->module);
  std::vector<Code> objects;
  if (options.objectFile.empty()) {
    objects = compileInParts(std::move(*translated), compileOptions);
  } else {
    objects = {compileWhole(std::move(*translated), compileOptions,
                            CodeFormat::Object)};
    if (failed(checkNotInput(options.objectFile, common.input)) ||
        failed(writeFile(options.objectFile, objects.front())))
      return failure();
  }
  clearProgress();
  llvm::Expected<Invoker *> invoker =
      loadObjects(std::move(objects), libraries);
  if (!invoker)
    return fail(invoker.takeError());
  return LoadedEntry{type, *invoker, &libraries};
}

FailureOr<Outcome> Runner::execute(std::vector<Array> arguments) {
  ModuleOp module = program.getModule();
  bool allowRounding = common.pipeline.fastMath;
  FailureOr<LoadedEntry> plain;
  if (options.verify) {
    allowRounding |= mayRoundDifferently(module);
    stopClock(libraries);
    PipelineOptions asWritten = common.pipeline;
    asWritten.optLevel = 0;
    asWritten.fastMath = false;
    plain = load(*OwningOpRef<ModuleOp>(module.clone()), asWritten);
    if (failed(plain))
      return failure();
  }
  if (options.benchmark)
    watchHeap(libraries);
  FailureOr<LoadedEntry> entry = load(module, common.pipeline);
  if (failed(entry))
    return failure();

  llvm::Expected<Outcome> outcome =
      options.verify ? compareCalls(*plain, *entry, arguments, allowRounding)
      : options.benchmark ? benchmark(*entry, arguments)
                          : entry->call(std::move(arguments));
  if (!outcome)
    return fail(outcome.takeError());
  return std::move(*outcome);
}

FailureOr<int> Runner::deliver(const Outcome &outcome,
                               ArrayRef<Destination> destinations) const {
  if (outcome.status != 0)
    return outcome.status;
  size_t saved = 0;
  for (const Destination &destination : destinations) {
    saved += destination.isResult;
    llvm::Expected<std::string> file = formatNpy(
        (destination.isResult ? outcome.results
                              : outcome.arguments)[destination.index]);
    if (!file)
      return fail(file.takeError());
    if (failed(writeFile(destination.path, *file)))
      return failure();
  }

  ArrayRef<Array> rest = ArrayRef(outcome.results).drop_front(saved);
  if (options.resultType == "void" || rest.empty())
    return 0;
  // As in C.
  if (options.resultType.empty() && common.entry == "main" &&
      type.getNumResults() == 1 && type.getResult(0).isInteger(32))
    return int(rest.front().getAsDouble(0));
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (const Array &result : rest) {
    // mlir-runner's format.
    if (options.resultType == "f32")
      stream << result.getAsDouble(0);
    else
      result.print(stream);
    stream << '\n';
  }
  if (failed(writeFile("-", text)))
    return failure();
  return 0;
}

FailureOr<int> Runner::run() {
  FunctionOpInterface entry = program.selectEntry();
  if (!entry)
    return failure();
  type = FunctionType::get(entry.getContext(), entry.getArgumentTypes(),
                           entry.getResultTypes());
  if (failed(checkResultType()))
    return failure();
  FailureOr<SmallVector<Destination>> destinations = findDestinations();
  if (failed(destinations))
    return failure();
  FailureOr<std::vector<Array>> arguments =
      readArguments(entry, options.inputs);
  if (failed(arguments))
    return failure();

  // This checks TENURE_NUM_THREADS before the program has done anything.
  libraries.get<int64_t()>("tenureWorkerCount")();
  constexpr int64_t stallMilliseconds = 2000;
  libraries.get<void(int64_t)>("tenureReportStalls")(stallMilliseconds);

  FailureOr<Outcome> outcome = execute(std::move(*arguments));
  if (failed(outcome))
    return failure();
  return deliver(*outcome, *destinations);
}

int run(const CommonOptions &common, const RunOptions &options) {
  if (options.verify && options.benchmark)
    return failed(fail("--verify and --benchmark need a run each"));
  if (common.sanitizer != Sanitizer::None) {
    if (options.verify || options.benchmark || !options.inputs.empty() ||
        !options.outputs.empty())
      return failed(fail("--sanitize runs an executable, so it cannot go with "
                         "--input, --output, --verify or --benchmark"));
    return runSanitized(common);
  }

  Program *program = Program::load(common);
  if (!program)
    return 1;
  if (!program->getCompileOptions().target.runsOnHost())
    return failed(fail("this machine lacks instructions that --cpu or --mattr "
                       "allow; use 'tenure build'"));
  llvm::Expected<Libraries> libraries =
      Libraries::load(common.libraryFolder, common.sharedLibraries);
  if (!libraries)
    return failed(fail(libraries.takeError()));
  return Runner(common, options, *program, std::move(*libraries))
      .run()
      .value_or(1);
}

} // namespace tenure
