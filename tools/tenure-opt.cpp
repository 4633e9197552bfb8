// mlir-opt with Tenure's passes, under their own names and under stock's.

#include "Driver/Commands/Input.h"
#include "Driver/Commands/Output.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tenure/Registration.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

static bool isPipelineFlag(llvm::StringRef argument) {
  return argument.starts_with("-") &&
         llvm::is_contained({"p", "pass-pipeline"}, argument.ltrim('-'));
}

static std::vector<std::string> rewriteArguments(int argc, char **argv) {
  std::vector<std::string> arguments(argv, argv + argc);
  for (int index = 1; index < argc; ++index) {
    auto [flag, value] = llvm::StringRef(argv[index]).split('=');
    if (isPipelineFlag(argv[index - 1]))
      arguments[index] = tenure::liftModulePasses(argv[index]);
    else if (isPipelineFlag(flag) && !value.empty())
      arguments[index] = (flag + "=" + tenure::liftModulePasses(value)).str();
  }
  return arguments;
}

/// As mlir-opt, but a failure leaves the output file as it was.
static mlir::LogicalResult transform(llvm::StringRef input,
                                     llvm::StringRef output,
                                     mlir::DialectRegistry &registry) {
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  bool onlyLists = config.shouldShowDialects() || config.shouldListPasses();
  std::unique_ptr<llvm::MemoryBuffer> source =
      onlyLists ? llvm::MemoryBuffer::getMemBuffer("")
                : tenure::readSource(input);
  if (!source)
    return mlir::failure();
  if (output == "-")
    return mlir::MlirOptMain(llvm::outs(), std::move(source), registry, config);
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (failed(mlir::MlirOptMain(stream, std::move(source), registry, config)))
    return mlir::failure();
  return tenure::writeFile(output, text);
}

int main(int argc, char **argv) {
  llvm::InitLLVM process(argc, argv);
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  tenure::registerDialect(registry);
  mlir::registerAllPasses();
  tenure::registerPasses();
  tenure::replaceStockPasses();
  llvm::cl::AddExtraVersionPrinter([](llvm::raw_ostream &stream) {
    stream << "tenure-opt " TENURE_VERSION "\n";
  });

  std::vector<std::string> arguments = rewriteArguments(argc, argv);
  std::vector<char *> pointers;
  pointers.reserve(argc + 1);
  for (std::string &argument : arguments)
    pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, pointers.data(), "mlir-opt with Tenure's passes", registry);
  return mlir::asMainReturnCode(transform(input, output, registry));
}
