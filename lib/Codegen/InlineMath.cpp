#include "Codegen/InlineMath.h"
namespace tenure {
mlir::Value emitInlineMath(mlir::ImplicitLocOpBuilder &, llvm::StringRef,
                           mlir::Value) {
  return nullptr;
}
} // namespace tenure
