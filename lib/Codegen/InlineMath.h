// Transcendental functions on f32 as straight-line code. The same operations
// serve a scalar and a vector of any shape, so every lane gives the same bits.
// They need a fused multiply-add.

#ifndef TENURE_CODEGEN_INLINEMATH_H
#define TENURE_CODEGEN_INLINEMATH_H

#include "mlir/IR/Builders.h"

namespace tenure {

/// Emits the libm function `name` of `x`, whose elements are f32. Returns null
/// if there is no inline version.
mlir::Value emitInlineMath(mlir::ImplicitLocOpBuilder &builder,
                           llvm::StringRef name, mlir::Value x);

} // namespace tenure

#endif // TENURE_CODEGEN_INLINEMATH_H
