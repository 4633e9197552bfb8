#ifndef TENURE_DRIVER_COMMANDS_VERIFY_H
#define TENURE_DRIVER_COMMANDS_VERIFY_H

#include "Driver/Commands/Call.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenure {

/// Whether optimisation may change the rounding of `module`: it has `fastmath`
/// flags, or math functions, whose vector versions differ in the last bits.
bool mayRoundDifferently(mlir::ModuleOp module);

/// Makes the clock of code that is loaded later stand still.
void stopClock(Libraries &libraries);

/// Calls both entries, and compares what they print, return and leave in their
/// arguments. Returns the outcome of `optimised`, whose output is passed on, or
/// the first difference.
llvm::Expected<Outcome> compareCalls(const LoadedEntry &plain,
                                     const LoadedEntry &optimised,
                                     llvm::ArrayRef<Array> arguments,
                                     bool allowRounding);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_VERIFY_H
