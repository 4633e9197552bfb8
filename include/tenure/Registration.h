#ifndef TENURE_REGISTRATION_H
#define TENURE_REGISTRATION_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tenure {

/// Adds Tenure's dialect to `registry`.
void registerDialect(mlir::DialectRegistry &registry);

/// Registers the `tenure-*` passes and pipelines.
void registerPasses();

/// Makes the names of stock MLIR's fusion, deallocation and async passes run
/// Tenure's. Call it once, after `mlir::registerAllPasses` and
/// `registerPasses`.
void replaceStockPasses();

/// Rewrites a textual pipeline so that Tenure's passes, which need the module,
/// are outside `func.func(...)`. The order of passes stays the same.
std::string liftModulePasses(llvm::StringRef pipeline);

} // namespace tenure

#endif // TENURE_REGISTRATION_H
