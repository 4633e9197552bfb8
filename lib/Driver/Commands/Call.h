// Calls of a program's entry function on arrays.

#ifndef TENURE_DRIVER_COMMANDS_CALL_H
#define TENURE_DRIVER_COMMANDS_CALL_H

#include "Codegen/Entry.h"
#include "Codegen/Jit.h"
#include "Driver/Commands/Array.h"

#include "mlir/IR/BuiltinTypes.h"

namespace tenure {

struct Outcome {
  /// As the call left them.
  std::vector<Array> arguments;
  std::vector<Array> results;
  /// 1 if a task failed and nothing looked at the failure.
  int status = 0;
  /// Until the function returned.
  double seconds = 0;
};

/// An entry function that has been compiled and loaded.
struct LoadedEntry {
  mlir::FunctionType type;
  Invoker *invoke;
  const Libraries *libraries;

  llvm::Expected<Outcome> call(std::vector<Array> arguments) const;
  llvm::Expected<Outcome> callOnCopy(llvm::ArrayRef<Array> arguments) const;
};

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_CALL_H
