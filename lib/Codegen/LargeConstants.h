// Large initial values of globals, which go round LLVM's optimiser: it would
// copy and inspect each element, and can do nothing useful with them.

#ifndef TENURE_CODEGEN_LARGECONSTANTS_H
#define TENURE_CODEGEN_LARGECONSTANTS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tenure {

struct LargeConstant {
  mlir::StringAttr name;
  /// Repeated to fill the global. The MLIR context owns them.
  llvm::ArrayRef<char> bytes;
  bool isExported;
};

/// Turns the large globals of an LLVM-dialect module into declarations.
std::vector<LargeConstant> detachLargeConstants(mlir::ModuleOp module);

/// Defines those of `constants` that the translated `module` still needs.
void attachLargeConstants(llvm::Module &module,
                          llvm::ArrayRef<LargeConstant> constants);

} // namespace tenure

#endif // TENURE_CODEGEN_LARGECONSTANTS_H
