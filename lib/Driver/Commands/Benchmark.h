#ifndef TENURE_DRIVER_COMMANDS_BENCHMARK_H
#define TENURE_DRIVER_COMMANDS_BENCHMARK_H

#include "Driver/Commands/Call.h"

namespace tenure {

/// Makes the allocations of code that is loaded later countable.
void watchHeap(Libraries &libraries);

/// Calls `entry` once to measure its heap, and then repeatedly, with its output
/// hidden, to time it. Prints the figures on standard error, and returns the
/// outcome of the first call.
llvm::Expected<Outcome> benchmark(const LoadedEntry &entry,
                                  llvm::ArrayRef<Array> arguments);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_BENCHMARK_H
