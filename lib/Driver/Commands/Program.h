// One input on its way through the compiler. Every failure has been printed by
// the time that it is returned.

#ifndef TENURE_DRIVER_COMMANDS_PROGRAM_H
#define TENURE_DRIVER_COMMANDS_PROGRAM_H

#include "Codegen/Compile.h"
#include "Codegen/Jit.h"
#include "Driver/Commands/Commands.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/SourceMgr.h"

namespace tenure {

class Program {
public:
  /// The program lives until the process ends: taking it apart only costs time.
  static Program *load(const CommonOptions &options);

  mlir::ModuleOp getModule() const { return module; }
  const CompileOptions &getCompileOptions() const { return compileOptions; }
  const llvm::MemoryBuffer &getSource() const {
    return *sources->getMemoryBuffer(sources->getMainFileID());
  }

  /// Makes the entry function the only public symbol, and returns it. An
  /// `async.func` is wrapped in a function that waits for its results.
  mlir::FunctionOpInterface selectEntry();

  /// Runs the pipeline on `copy`, the module or a clone of it. `afterPass` gets
  /// the name of each module pass that has ended.
  mlir::LogicalResult
  lower(mlir::ModuleOp copy, const PipelineOptions &pipeline,
        llvm::function_ref<void(llvm::StringRef)> afterPass = nullptr);

  /// Fails unless `libraries` define all that `translated` needs.
  static mlir::LogicalResult checkSymbols(mlir::ModuleOp lowered,
                                          const llvm::Module &translated,
                                          const Libraries &libraries);

private:
  explicit Program(const CommonOptions &options);
  void print(const mlir::Diagnostic &diagnostic) const;

  const CommonOptions &options;
  CompileOptions compileOptions;
  std::shared_ptr<llvm::SourceMgr> sources;
  mlir::MLIRContext context;
  mlir::ModuleOp module;
};

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_PROGRAM_H
