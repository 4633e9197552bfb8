// Run-time checks that end the program with a message. They need only libc, so
// that an object file that has them links with nothing else.

#ifndef TENURE_CODEGEN_CHECKS_H
#define TENURE_CODEGEN_CHECKS_H

#include "mlir/IR/BuiltinOps.h"

namespace tenure {

/// Turns each `cf.assert` into a check, and checks that the size of each
/// `memref.alloc` does not overflow. Runs before the conversion to LLVM.
void insertChecks(mlir::ModuleOp module);

/// Defines the functions that checks call, and MLIR's generic allocation
/// functions, as far as `module` declares them. Runs after the conversion.
void defineChecks(mlir::ModuleOp module);

} // namespace tenure

#endif // TENURE_CODEGEN_CHECKS_H
