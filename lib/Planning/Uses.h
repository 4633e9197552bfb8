// Everything that is done with a buffer, directly or through its views.

#ifndef TENURE_PLANNING_USES_H
#define TENURE_PLANNING_USES_H

#include "Planning/Calls.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tenure {

struct BufferAccess {
  mlir::OpOperand *operand;
  bool reads, writes;

  mlir::Operation *getOp() const { return operand->getOwner(); }
};

struct BufferUses {
  BufferUses(mlir::Value buffer, const CallFacts &calls);

  llvm::SmallVector<BufferAccess> accesses;
  /// The ops that take a view, or ask for the shape or the address.
  llvm::SmallVector<mlir::Operation *> queries;
  llvm::SmallVector<mlir::Operation *, 1> frees;
  /// Uses that lead to accesses that we do not see, or that happen later.
  llvm::SmallVector<mlir::OpOperand *, 1> escapes;
  /// Some op depends on its being a heap allocation of its own.
  bool needsOwnAllocation = false;
  /// Some op depends on more alignment than its elements have.
  bool needsAlignment = false;

  bool isContained() const { return escapes.empty(); }
  bool escapesOnlyAt(mlir::OpOperand *use) const {
    return escapes.size() == 1 && escapes.front() == use;
  }
  bool isWritten() const;
  /// Whether there is one free, and it is directly in `block`.
  bool isFreedOnceIn(mlir::Block *block) const {
    return frees.size() == 1 && frees.front()->getBlock() == block;
  }

  /// The ops of `accesses` and `escapes`.
  llvm::SmallVector<mlir::Operation *> getDataUsers() const;
  /// The ops of all uses but the frees.
  llvm::SmallVector<mlir::Operation *> getUsers() const;

  void eraseFrees();

private:
  void add(mlir::OpOperand &use, const CallFacts &calls);
};

/// Whether planning may move, merge or replace `alloc`: its elements are plain
/// data in ordinary memory, and nobody has asked to manage it by hand.
bool isPlannable(mlir::memref::AllocOp alloc);

/// The plannable allocations directly in `block`.
llvm::SmallVector<mlir::memref::AllocOp> getAllocations(mlir::Block &block);

} // namespace tenure

#endif // TENURE_PLANNING_USES_H
