#ifndef TENURE_REGISTRATION_H
#define TENURE_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tenure {

/// Adds Tenure's dialect to `registry`.
void registerDialect(mlir::DialectRegistry &registry);

/// Registers the `tenure-*` passes and pipelines.
void registerPasses();

} // namespace tenure

#endif // TENURE_REGISTRATION_H
