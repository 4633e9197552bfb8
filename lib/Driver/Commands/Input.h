// Reads a program, and refuses what would overflow the stack of a parser or a
// pass.

#ifndef TENURE_DRIVER_COMMANDS_INPUT_H
#define TENURE_DRIVER_COMMANDS_INPUT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace tenure {

constexpr unsigned maxRegionDepth = 200;
constexpr unsigned maxLoopDepth = 64;
constexpr unsigned maxBracketDepth = 1000;

/// The text or bytecode at `path`, without a byte-order mark, if it is safe to
/// parse. Prints why not, and returns null, otherwise.
std::unique_ptr<llvm::MemoryBuffer> readSource(llvm::StringRef path);

/// Parses and verifies the text or bytecode at `path`, which becomes the main
/// buffer of `sources`. Prints why not, and returns null, if it cannot.
mlir::OwningOpRef<mlir::ModuleOp>
readModule(llvm::StringRef path,
           const std::shared_ptr<llvm::SourceMgr> &sources,
           mlir::MLIRContext &context);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_INPUT_H
