// What a command leaves behind: messages and files.

#ifndef TENURE_DRIVER_COMMANDS_OUTPUT_H
#define TENURE_DRIVER_COMMANDS_OUTPUT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/LogicalResult.h"

namespace tenure {

/// Prints an error that has no place in the source, and returns failure.
llvm::LogicalResult fail(const llvm::Twine &message);
llvm::LogicalResult fail(llvm::Error error);

/// Shows what a long command is doing, on one line that is erased again. Does
/// nothing unless standard error is a terminal.
void showProgress(const llvm::Twine &activity);
void clearProgress();

/// Fails if writing `output` would destroy `input`.
llvm::LogicalResult checkNotInput(llvm::StringRef output,
                                  llvm::StringRef input);

/// Replaces the file at `path` in one step, or leaves it as it was. "-" is
/// standard output.
llvm::LogicalResult writeFile(llvm::StringRef path, llvm::StringRef contents,
                              bool executable = false);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_OUTPUT_H
