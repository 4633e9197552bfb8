// From models back to IR.

#ifndef TENURE_POLYHEDRAL_EMITTER_H
#define TENURE_POLYHEDRAL_EMITTER_H

#include "Polyhedral/IndexEmitter.h"
#include "Polyhedral/Model.h"

namespace tenure::nest {

/// Writes scalar loops. Registers become SSA values that loops and branches
/// carry. A subclass can run trips in tiles, with several values per register.
class Emitter {
public:
  /// Uses the affine dialect if `preferAffine`, wherever its rules allow.
  Emitter(Model &model, bool preferAffine);
  virtual ~Emitter() = default;

  /// Makes the block of the model do what its nodes say. Nodes that still have
  /// their origin keep that op. The model is of no use afterwards.
  void rewriteBlock();

protected:
  virtual void emitTopLevel(const Node &node) { emitNodes(node); }
  virtual void emitLoop(const Loop &loop);
  virtual void emitStatement(const Statement &statement);
  /// The values of a register that has not been written.
  virtual SmallVector<mlir::Value> createUndefined(ArrayId holder);
  /// Tells that later code is not dominated by, or cannot reuse, earlier loads.
  virtual void forgetLoads() {}

  void emitNodes(ArrayRef<Node> nodes);
  /// One trip of `loop`, with its local arrays.
  void emitBody(const Loop &loop);
  /// A loop op that binds the variable of `loop` and carries its registers.
  void emitRange(const Loop &loop, const Expr &lower, const Expr &upper,
                 int64_t step, llvm::function_ref<void()> emitTrip);
  mlir::Value emitCompute(const Step &step, mlir::ValueRange operands);
  mlir::Value createPoison(mlir::Type type);
  /// Allocates `array`, with a further last dimension if `lanes` is positive.
  void allocate(ArrayId array, int64_t lanes = 0);
  void release(ArrayId array);
  mlir::Value getStorage(ArrayId array);

  Model &model;
  mlir::ImplicitLocOpBuilder builder;
  /// What has replaced the results of the old nests.
  mlir::IRMapping replacements;
  IndexEmitter indices;
  llvm::DenseMap<ArrayId, SmallVector<mlir::Value>> registers;
  /// Memory that is allocated at this point of the code, in place of a buffer.
  llvm::DenseMap<ArrayId, mlir::Value> storage;

private:
  void emitGuarded(ArrayRef<Node> nodes);
  void emitUnguarded(const Node &node);
  mlir::Value emitAccess(const Access &access, ArrayRef<mlir::Value> values,
                         mlir::Type type, mlir::Value stored = {});
  SmallVector<ArrayId> getCarried(ArrayRef<Node> nodes,
                                  ArrayRef<ArrayId> except);
  SmallVector<mlir::Value> getValues(ArrayRef<ArrayId> holders);
  void setValues(ArrayRef<ArrayId> holders, mlir::ValueRange values);
  void eraseReplacedOps(const llvm::DenseSet<mlir::Operation *> &kept);

  bool preferAffine;
  SmallVector<mlir::Operation *> poisons;
};

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_EMITTER_H
