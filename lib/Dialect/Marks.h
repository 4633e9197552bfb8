// The attributes through which one stage talks to a later one.

#ifndef TENURE_DIALECT_MARKS_H
#define TENURE_DIALECT_MARKS_H

#include "llvm/ADT/StringRef.h"

namespace tenure {

/// On function arguments: no two that have it overlap where either is written.
constexpr llvm::StringLiteral distinctAttrName = "tenure.distinct";
/// On a function: the version that runs when arguments do overlap.
constexpr llvm::StringLiteral plainAttrName = "tenure.plain";

/// On an allocation: it holds the last few rows that one loop computed.
constexpr llvm::StringLiteral windowAttrName = "tenure.window";
/// On that loop: this many trips refill its windows from any starting point.
constexpr llvm::StringLiteral warmUpAttrName = "tenure.warm_up";

/// On an `scf.parallel`: each trip is a chunk of work for one thread. On a
/// function: its first argument is the index of a chunk, and callers pass the
/// number of chunks instead.
constexpr llvm::StringLiteral threadedAttrName = "tenure.threaded";
/// On a function: it is never inlined and uses no variable of the module, so it
/// can be compiled apart from its callers.
constexpr llvm::StringLiteral kernelAttrName = "tenure.kernel";

/// On a function: it has its frees, though that cannot be told from its code.
constexpr llvm::StringLiteral settledAttrName = "tenure.deallocated";
/// On a function: its reference counts are complete.
constexpr llvm::StringLiteral countedAttrName = "tenure.counted";

/// On a function: it has the shape that Async/Coroutines.h describes.
constexpr llvm::StringLiteral coroutineAttrName = "tenure.coroutine";
/// On a coroutine that was an async.execute: how many of its first arguments
/// it awaits before anything else.
constexpr llvm::StringLiteral dependenciesAttrName = "tenure.dependencies";
/// On the cf.cond_br that was a cf.assert: its message.
constexpr llvm::StringLiteral assertAttrName = "tenure.assert";
/// On an is_error: the failure becomes that of the coroutine.
constexpr llvm::StringLiteral propagatesAttrName = "tenure.propagates";
/// On an is_error: the failure ends the program.
constexpr llvm::StringLiteral fatalAttrName = "tenure.fatal";

} // namespace tenure

#endif // TENURE_DIALECT_MARKS_H
