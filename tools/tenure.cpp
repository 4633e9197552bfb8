// The command line of `tenure`.

#include "Driver/Commands/Commands.h"
#include "Driver/Commands/Output.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace tenure;
namespace cl = llvm::cl;

static cl::SubCommand runCommand("run", "Compile a program and run it");
static cl::SubCommand
    buildCommand("build",
                 "Compile to an executable, a shared library or an object");
static cl::SubCommand
    explainCommand("explain", "Say what was fused and freed, where, and why");
static cl::SubCommand
    checkCommand("check", "Verify the lifetimes of buffers and async handles");
static cl::SubCommandGroup everyCommand{&runCommand, &buildCommand,
                                        &explainCommand};
static cl::SubCommandGroup runAndBuild{&runCommand, &buildCommand};
static cl::OptionCategory category("Tenure options");

static cl::opt<std::string> input(cl::Positional, cl::init("-"),
                                  cl::desc("FILE (- for standard input)"),
                                  cl::sub(everyCommand), cl::sub(checkCommand),
                                  cl::cat(category));
static cl::opt<std::string> entry("e", cl::init("main"), cl::value_desc("NAME"),
                                  cl::desc("Function to run (default: main)"),
                                  cl::sub(runAndBuild), cl::cat(category));
static cl::opt<unsigned>
    optLevel("O", cl::Prefix, cl::init(2), cl::value_desc("0..3"),
             cl::desc("Optimisation level (default: 2); 0 only frees buffers"),
             cl::sub(everyCommand), cl::cat(category));
static cl::opt<std::string>
    cpu("cpu", cl::value_desc("NAME"),
        cl::desc("Processor, such as x86-64-v3 (default: the host)"),
        cl::sub(everyCommand), cl::cat(category));
static cl::opt<unsigned> threads(
    "threads", cl::value_desc("N"),
    cl::desc(
        "Most threads for one loop; 1 turns that off (default: all cores)"),
    cl::sub(everyCommand), cl::cat(category));
static cl::opt<bool> fastMath("fast-math",
                              cl::desc("Allow FMA and reassociation"),
                              cl::sub(everyCommand), cl::cat(category));
static cl::opt<std::string>
    features("mattr", cl::value_desc("+a,-b"),
             cl::desc("Processor features to add or remove"),
             cl::sub(everyCommand), cl::cat(category));
static cl::opt<Sanitizer> sanitizer(
    "sanitize", cl::init(Sanitizer::None),
    cl::desc("Instrument the generated code"),
    cl::values(clEnumValN(Sanitizer::Address, "address",
                          "find bad accesses and leaks"),
               clEnumValN(Sanitizer::Thread, "thread", "find data races")),
    cl::sub(runAndBuild), cl::cat(category));
static cl::list<std::string> sharedLibraries(
    "shared-libs", cl::CommaSeparated, cl::value_desc("PATH,..."),
    cl::desc("Libraries that define the program's external functions"),
    cl::sub(runAndBuild), cl::cat(category));
static cl::opt<bool>
    printPasses("print-passes",
                cl::desc("Print the IR after each pass that changes it"),
                cl::sub(everyCommand), cl::cat(category));
static cl::opt<bool> timePasses("time-passes",
                                cl::desc("Print the time of each MLIR pass"),
                                cl::sub(everyCommand), cl::cat(category));

static cl::opt<std::string>
    output("o", cl::value_desc("OUT"),
           cl::desc("A .so, a .o, or else an executable"),
           cl::sub(buildCommand), cl::cat(category));
static cl::opt<Emit>
    emit("emit", cl::init(Emit::Binary),
         cl::desc("Write text instead, by default to standard output"),
         cl::values(clEnumValN(Emit::Loops, "loops",
                               "optimised MLIR, before lowering"),
                    clEnumValN(Emit::MLIR, "mlir", "MLIR's LLVM dialect"),
                    clEnumValN(Emit::LLVM, "llvm", "optimised LLVM IR"),
                    clEnumValN(Emit::Assembly, "asm", "assembly")),
         cl::sub(buildCommand), cl::cat(category));

static cl::opt<std::string>
    header("header", cl::value_desc("FILE"),
           cl::desc("Also write a C header for the public functions"),
           cl::sub(buildCommand), cl::cat(category));

static cl::list<std::string>
    inputs("input", cl::value_desc("DATA"),
           cl::desc("The next argument: a.npy, 4x8xf32=random, 4xi32=7 or 2.5"),
           cl::sub(runCommand), cl::cat(category));
static cl::list<std::string>
    outputs("output", cl::value_desc("FILE.npy"),
            cl::desc("Save the next result; argN=FILE.npy saves argument N"),
            cl::sub(runCommand), cl::cat(category));
static cl::opt<bool>
    benchmark("benchmark", cl::desc("Print time, peak heap and allocations"),
              cl::sub(runCommand), cl::cat(category));
static cl::opt<bool>
    verify("verify", cl::desc("Also run the program as written, and compare"),
           cl::sub(runCommand), cl::cat(category));
static cl::opt<std::string> resultType(
    "entry-point-result", cl::value_desc("TYPE"),
    cl::desc("Print the result as mlir-runner does: void, i32, i64 or f32"),
    cl::sub(runCommand), cl::cat(category));

// More of mlir-runner's flags.
static cl::opt<bool> dumpObject("dump-object-file",
                                cl::desc("Save the code that runs, as FILE.o"),
                                cl::sub(runCommand), cl::cat(category));
static cl::opt<std::string>
    objectName("object-filename", cl::value_desc("NAME"),
               cl::desc("Another name for --dump-object-file"),
               cl::sub(runCommand), cl::cat(category));
static cl::opt<std::string>
    architecture("march", cl::value_desc("NAME"),
                 cl::desc("The host's architecture, such as x86-64"),
                 cl::sub(runCommand), cl::cat(category));
static cl::opt<bool> askForJit("host-supports-jit",
                               cl::desc("Print 'true', and run nothing"),
                               cl::sub(runCommand), cl::cat(category));
static cl::opt<bool> noImplicitModule("no-implicit-module", cl::Hidden,
                                      cl::sub(runCommand), cl::cat(category));

static cl::opt<bool> json("json", cl::desc("Print JSON"),
                          cl::sub(explainCommand), cl::cat(category));
static cl::opt<std::string> html("html", cl::value_desc("FILE"),
                                 cl::desc("Write one self-contained page"),
                                 cl::sub(explainCommand), cl::cat(category));

static std::string findLibraryFolder(const char *argument) {
  llvm::SmallString<128> path(llvm::sys::fs::getMainExecutable(
      argument, reinterpret_cast<void *>(&findLibraryFolder)));
  llvm::sys::path::append(path, "..", "..", "lib");
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path.str().str();
}

/// LLVM would take "@name" for a file of more arguments.
static std::vector<std::string> escapeArguments(int argc, char **argv) {
  std::vector<std::string> arguments(argv, argv + argc);
  for (int index = 1; index < argc; ++index)
    if (argv[index][0] == '@')
      arguments[index] = arguments[index - 1] == "-e" ? argv[index] + 1
                                                      : "./" + arguments[index];
  return arguments;
}

static int refuse(const llvm::Twine &why) { return failed(fail(why)); }

int main(int argc, char **argv) {
  cl::SetVersionPrinter([](llvm::raw_ostream &stream) {
    stream << "tenure " TENURE_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
  for (cl::SubCommand *command : cl::getRegisteredSubcommands())
    cl::HideUnrelatedOptions(category, *command);
  std::vector<std::string> arguments = escapeArguments(argc, argv);
  auto pointers = llvm::map_to_vector(
      arguments, [](const std::string &argument) { return argument.c_str(); });
  cl::ParseCommandLineOptions(
      argc, pointers.data(),
      "Compiles MLIR programs of loops, buffers and async tasks\n");
  if (!runCommand && !buildCommand && !checkCommand && !explainCommand)
    return refuse(
        "name a command: run, build, check or explain; see 'tenure --help'");
  if (askForJit)
    return failed(writeFile("-", "true\n"));
  if (!architecture.empty() &&
      llvm::Triple::getArchTypeForLLVMName(architecture) !=
          llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return refuse("this machine cannot run code for -march=" + architecture);
  if (!input.getNumOccurrences() && llvm::sys::Process::StandardInIsUserInput())
    return refuse("name the input file");
  if (optLevel > 3)
    return refuse("-O takes a level from 0 to 3");
  if (threads.getNumOccurrences() && threads == 0)
    return refuse("--threads takes a number from 1 up");

  CommonOptions common;
  common.input = input;
  common.entry = entry;
  common.pipeline = {cpu, threads, optLevel, fastMath, features};
  common.sanitizer = sanitizer;
  common.sharedLibraries = sharedLibraries;
  common.libraryFolder = findLibraryFolder(argv[0]);
  common.printPasses = printPasses;
  common.timePasses = timePasses;

  if (runCommand) {
    std::string objectFile =
        objectName.empty() ? input + ".o" : objectName.getValue();
    return run(common, {inputs, outputs, resultType, benchmark, verify,
                        dumpObject ? objectFile : ""});
  }
  if (checkCommand)
    return checkLifetimes(common);
  if (explainCommand)
    return explain(common, {json, html});
  if (output.empty() && emit == Emit::Binary)
    return refuse("name the output with -o");
  return build(common,
               {output.empty() ? "-" : output.getValue(), emit, header});
}
