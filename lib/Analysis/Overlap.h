// Whether two buffers can share memory, and whether unseen code can reach one.

#ifndef TENURE_ANALYSIS_OVERLAP_H
#define TENURE_ANALYSIS_OVERLAP_H

#include "mlir/IR/Dominance.h"
#include "mlir/IR/SymbolTable.h"

namespace tenure {

/// Whether `buffer` and its views are only read and measured.
bool isOnlyRead(mlir::Value buffer);

/// Caches its answers, so it must not outlive a change to the buffers' uses.
class OverlapAnalysis {
public:
  /// Whether a write through one buffer can be seen through the other, at a
  /// point that both values dominate. Views of one root always overlap.
  bool mayOverlap(mlir::Value first, mlir::Value second);

  /// Whether code that is not handed `buffer`, such as a callee or a running
  /// task, can reach its memory and find it changed or change it.
  bool isShared(mlir::Value buffer);

  /// Whether `buffer` overlaps only views of its own root and buffers for which
  /// this is false.
  bool hasOwnIdentity(mlir::Value buffer);

private:
  /// The allocations, globals, arguments and unexplained values that a root
  /// can stand for, through loops, branches and selects.
  llvm::SmallVector<mlir::Value, 2> getOrigins(mlir::Value root);
  bool originsOverlap(mlir::Value first, mlir::Value second);
  bool isNewerAllocation(mlir::Value root, mlir::Value other);
  bool isConstant(mlir::Value root);

  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 2>> origins;
  llvm::DenseMap<mlir::Value, bool> shared;
  mlir::SymbolTableCollection symbols;
  mlir::DominanceInfo dominance;
};

} // namespace tenure

#endif // TENURE_ANALYSIS_OVERLAP_H
