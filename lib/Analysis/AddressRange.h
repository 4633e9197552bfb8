// The bytes that a buffer occupies, for tests of overlap at run time.

#ifndef TENURE_ANALYSIS_ADDRESSRANGE_H
#define TENURE_ANALYSIS_ADDRESSRANGE_H

#include "mlir/IR/Builders.h"

namespace tenure {

/// The distance between two elements in the generated code; none if they are
/// not plain data, or need more than 64 bytes of alignment.
std::optional<uint64_t> getElementBytes(mlir::Type type);

/// Whether `type` is a strided memref of such elements.
bool hasAddressRange(mlir::Type type);

/// The first byte of a buffer, and the one after its last.
struct AddressRange {
  mlir::Value begin, end;
};

AddressRange createAddressRange(mlir::ImplicitLocOpBuilder &builder,
                                mlir::Value buffer);

/// Emits an i1 that is true if the ranges have no byte in common.
mlir::Value createAreApart(mlir::ImplicitLocOpBuilder &builder,
                           AddressRange first, AddressRange second);

} // namespace tenure

#endif // TENURE_ANALYSIS_ADDRESSRANGE_H
