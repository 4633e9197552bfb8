#ifndef TENURE_DRIVER_COMMANDS_HEADER_H
#define TENURE_DRIVER_COMMANDS_HEADER_H

#include "mlir/IR/BuiltinOps.h"

namespace tenure {

/// Gives each public function of `module` MLIR's C interface, and returns a C
/// header that declares them. Warns about a function that C cannot call.
std::string addCInterface(mlir::ModuleOp module);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_HEADER_H
