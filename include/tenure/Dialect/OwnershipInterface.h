// How an op of any dialect states its own ownership rule.

#ifndef TENURE_DIALECT_OWNERSHIPINTERFACE_H
#define TENURE_DIALECT_OWNERSHIPINTERFACE_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

namespace tenure {

/// An operand that is not named here is borrowed while the op runs. A result
/// that is not named here is someone else's memory, and is never freed.
struct OwnershipRule {
  struct Link {
    mlir::Value result, operand;
  };

  /// Results that are new memory, to be freed after their last use.
  llvm::SmallVector<mlir::Value, 1> allocated;
  /// Operands that the op frees, or keeps for good.
  llvm::SmallVector<mlir::Value, 1> taken;
  /// Results that always lie in the allocation of an operand.
  llvm::SmallVector<Link, 1> views;
  /// Results that may lie in the allocation of an operand, or of several.
  llvm::SmallVector<Link, 1> aliases;
};

} // namespace tenure

#include "tenure/Dialect/OwnershipInterface.h.inc"

#endif // TENURE_DIALECT_OWNERSHIPINTERFACE_H
