// A compiler of its own that runs two of Tenure's passes on standard input.

#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "tenure/Fusion/Passes.h"
#include "tenure/Ownership/Passes.h"

int main() {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::MLIRContext context(registry);
  auto module = mlir::parseSourceFile<mlir::ModuleOp>("-", &context);

  mlir::PassManager passes(&context);
  passes.addPass(tenure::createFusePass());
  passes.addPass(tenure::createDeallocPass());
  if (!module || failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
}
