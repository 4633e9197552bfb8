// Calls of a program's entry function on arrays.

#ifndef TENURE_DRIVER_COMMANDS_CALL_H
#define TENURE_DRIVER_COMMANDS_CALL_H

#include "Codegen/Entry.h"
#include "Codegen/Jit.h"
#include "Driver/Commands/Array.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tenure {

/// Checks that arrays can stand for the arguments and results of `entry`, and
/// makes its arguments from the values of `--input`. Prints what is wrong.
mlir::FailureOr<std::vector<Array>>
readArguments(mlir::FunctionOpInterface entry,
              llvm::ArrayRef<std::string> inputs);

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

/// Collects what the process writes to standard output while it exists.
class CapturedOutput {
public:
  CapturedOutput();
  ~CapturedOutput();
  CapturedOutput(const CapturedOutput &) = delete;

  std::string getText() const;

private:
  int original, memory;
};

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_CALL_H
