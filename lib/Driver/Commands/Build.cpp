#include "Codegen/Entry.h"
#include "Codegen/Link.h"
#include "Driver/Commands/Header.h"
#include "Driver/Commands/Output.h"
#include "Driver/Commands/Program.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace mlir;

namespace tenure {

namespace {
enum class Product { Text, Object, SharedLibrary, Executable };
} // namespace

static bool isLinked(Product product) {
  return product == Product::SharedLibrary || product == Product::Executable;
}

static Product getProduct(const BuildOptions &options) {
  if (options.emit != Emit::Binary)
    return Product::Text;
  if (llvm::sys::path::extension(options.output) == ".o")
    return Product::Object;
  if (llvm::Regex("\\.so(\\.[0-9]+)*$").match(options.output))
    return Product::SharedLibrary;
  return Product::Executable;
}

static LogicalResult prepareExecutable(Program &program) {
  FunctionOpInterface entry = program.selectEntry();
  if (!entry)
    return failure();
  ArrayRef<Type> results = entry.getResultTypes();
  if (entry.getNumArguments() == 0 &&
      (results.empty() || (results.size() == 1 && results[0].isInteger(32))))
    return success();
  return emitError(entry.getLoc())
         << "the entry of an executable must take no arguments and return "
            "nothing or an i32; build a .so, or use 'tenure run'";
}

static LogicalResult linkAndWrite(Program &program, LLVMProgram translated,
                                  const CommonOptions &common,
                                  const BuildOptions &options) {
  bool shared = getProduct(options) == Product::SharedLibrary;
  // The host that loads a shared library may supply what is missing.
  if (!shared) {
    llvm::Expected<Libraries> libraries =
        Libraries::load(common.libraryFolder, common.sharedLibraries);
    if (!libraries)
      return fail(libraries.takeError());
    if (failed(Program::checkSymbols(program.getModule(), *translated.module,
                                     *libraries)))
      return failure();
    addMain(*translated.module, common.entry);
  }
  std::vector<Code> objects =
      compileInParts(std::move(translated), program.getCompileOptions());
  showProgress("linking");
  auto file =
      link(objects, {shared, common.libraryFolder, common.sharedLibraries,
                     program.getCompileOptions().sanitizer});
  if (!file)
    return fail(file.takeError());
  return writeFile(options.output, (*file)->getBuffer(), /*executable=*/true);
}

static LogicalResult compileAndWrite(Program &program,
                                     const CommonOptions &common,
                                     const BuildOptions &options) {
  const CompileOptions &compileOptions = program.getCompileOptions();
  PipelineOptions pipeline = common.pipeline;
  pipeline.stopAtLoops = options.emit == Emit::Loops;
  ModuleOp module = program.getModule();
  if (failed(program.lower(module, pipeline)))
    return failure();
  if (options.emit == Emit::Loops || options.emit == Emit::MLIR) {
    std::string text;
    llvm::raw_string_ostream(text) << module << '\n';
    return writeFile(options.output, text);
  }

  showProgress("generating code");
  std::optional<LLVMProgram> translated =
      translate(module, compileOptions.target);
  if (!translated)
    return failure();
  if (isLinked(getProduct(options)))
    return linkAndWrite(program, std::move(*translated), common, options);
  CodeFormat format = options.emit == Emit::LLVM       ? CodeFormat::LLVMText
                      : options.emit == Emit::Assembly ? CodeFormat::Assembly
                                                       : CodeFormat::Object;
  return writeFile(options.output, compileWhole(std::move(*translated),
                                                compileOptions, format));
}

static LogicalResult buildProgram(const CommonOptions &common,
                                  const BuildOptions &options) {
  if (failed(checkNotInput(options.output, common.input)) ||
      failed(checkNotInput(options.header, common.input)))
    return failure();
  if (options.header == options.output)
    return fail("--header and -o name the same file");
  Program *program = Program::load(common);
  if (!program)
    return failure();
  const CompileOptions &compileOptions = program->getCompileOptions();
  Product product = getProduct(options);
  if (isLinked(product) && !compileOptions.target.hasHostArchitecture())
    return fail("cannot link for '" + compileOptions.target.cpu +
                "' on this machine; build a .o");
  if (product == Product::Executable && failed(prepareExecutable(*program)))
    return failure();

  if (options.header.empty())
    return compileAndWrite(*program, common, options);
  if (product == Product::Executable)
    return fail("--header describes a .so or a .o, not an executable");
  std::string header = addCInterface(program->getModule());
  if (failed(compileAndWrite(*program, common, options)))
    return failure();
  return writeFile(options.header, header);
}

int build(const CommonOptions &common, const BuildOptions &options) {
  return failed(buildProgram(common, options));
}

} // namespace tenure
