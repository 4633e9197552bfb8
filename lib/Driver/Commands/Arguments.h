// From the values of `--input` to the arguments of an entry function.

#ifndef TENURE_DRIVER_COMMANDS_ARGUMENTS_H
#define TENURE_DRIVER_COMMANDS_ARGUMENTS_H

#include "Driver/Commands/Array.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tenure {

inline bool isArrayType(mlir::Type type) {
  return llvm::isa<mlir::TensorType, mlir::BaseMemRefType>(type);
}

inline bool isUnranked(mlir::Type type) {
  return isArrayType(type) && !llvm::cast<mlir::ShapedType>(type).hasRank();
}

/// Checks that arrays can stand for the arguments and results of `entry`, and
/// makes its arguments from the values of `--input`. Prints what is wrong.
mlir::FailureOr<std::vector<Array>>
readArguments(mlir::FunctionOpInterface entry,
              llvm::ArrayRef<std::string> inputs);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_ARGUMENTS_H
