// mlir-opt with Tenure's passes, under their own names and under stock's.

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tenure/Registration.h"
#include "llvm/Support/CommandLine.h"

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

int main(int argc, char **argv) {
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
  return mlir::asMainReturnCode(mlir::MlirOptMain(
      argc, pointers.data(), "mlir-opt with Tenure's passes", registry));
}
