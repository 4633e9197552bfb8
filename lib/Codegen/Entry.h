// Functions through which the outside enters a program.

#ifndef TENURE_CODEGEN_ENTRY_H
#define TENURE_CODEGEN_ENTRY_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace llvm {
class Module;
} // namespace llvm

namespace tenure {

/// Adds C's `main`, which calls `entry` and then waits for the tasks that are
/// left. `entry` takes nothing, and returns nothing or the exit status.
void addMain(llvm::Module &module, llvm::StringRef entry);

/// Calls a function of any signature. Each scalar argument or result, and each
/// field of a memref descriptor, takes the low bytes of one slot.
using Invoker = void(const uint64_t *arguments, uint64_t *results);

inline constexpr llvm::StringLiteral invokerName = "tenure.invoke";

/// Adds the `Invoker` of `entry`.
void addInvoker(llvm::Module &module, llvm::StringRef entry);

inline constexpr llvm::StringLiteral initialiserName = "tenure.initialise";

/// Replaces the global constructors and destructors, which no loader runs for
/// code in memory, with a function that calls the former and leaves the latter
/// for the exit of the process.
void addInitialiser(llvm::Module &module);

} // namespace tenure

#endif // TENURE_CODEGEN_ENTRY_H
