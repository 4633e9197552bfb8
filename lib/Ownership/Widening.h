// Adds values, flags or holds, beside the buffers that control flow and calls
// pass on.

#ifndef TENURE_OWNERSHIP_WIDENING_H
#define TENURE_OWNERSHIP_WIDENING_H

#include "Ownership/Sharing.h"
#include "llvm/ADT/MapVector.h"

namespace tenure {

/// An op cannot gain results in place. Stand-ins take their place until the
/// end, so that plans stay valid while they are applied.
class Widener {
public:
  mlir::Value addResult(mlir::Operation *op, mlir::Type type);

  /// Adds a lane, and returns its receivers. Each transfer must then get an
  /// operand, for all new lanes in the order in which they were added.
  llvm::SmallVector<mlir::Value, 2> addLane(const Junction &junction,
                                            mlir::Type type);
  static void addOperand(const Transfer &transfer, mlir::Value value);
  static void addOperand(mlir::Operation *op, mlir::Value value);

  /// Rebuilds the ops that have gained results.
  void finish();

private:
  mlir::Block standIns;
  llvm::MapVector<mlir::Operation *, llvm::SmallVector<mlir::Value, 1>> results;
};

/// Gives the functions of `callee` the extra parameters and result types.
void widenSignatures(const Callee &callee, const Convention &convention);

/// Brings the types of function values into line with the new signatures.
void widenFunctionValues(mlir::Operation *module, const Program &program,
                         const Sharing &sharing);

} // namespace tenure

#endif // TENURE_OWNERSHIP_WIDENING_H
