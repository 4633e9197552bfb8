// How `tenure-outline` marks its functions for the stages after it.

#ifndef TENURE_CODEGEN_OUTLINE_H
#define TENURE_CODEGEN_OUTLINE_H

#include "llvm/ADT/StringRef.h"

namespace tenure {

/// On an `scf.parallel`: run it on threads. On a function: its first argument
/// is the index of a chunk, and callers pass the number of chunks instead.
inline constexpr llvm::StringLiteral threadedMark = "tenure.threaded";

/// On a function: it is never inlined and uses no variable of the module, so it
/// can be compiled apart from its callers.
inline constexpr llvm::StringLiteral kernelMark = "tenure.kernel";

} // namespace tenure

#endif // TENURE_CODEGEN_OUTLINE_H
