// The kinds of value that the analyses tell apart.

#ifndef TENURE_ANALYSIS_TYPES_H
#define TENURE_ANALYSIS_TYPES_H

#include "mlir/Dialect/Async/IR/AsyncTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace tenure {

inline bool isBuffer(mlir::Value value) {
  return llvm::isa<mlir::BaseMemRefType>(value.getType());
}

inline bool isAsyncHandle(mlir::Type type) {
  return llvm::isa<mlir::async::TokenType, mlir::async::ValueType,
                   mlir::async::GroupType>(type);
}

/// Whether `type` is made of numbers, and so refers to nothing.
inline bool isPlainData(mlir::Type type) {
  return llvm::isa<mlir::IntegerType, mlir::IndexType, mlir::FloatType,
                   mlir::ComplexType, mlir::VectorType>(type);
}

} // namespace tenure

#endif // TENURE_ANALYSIS_TYPES_H
