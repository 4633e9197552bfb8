// Turns expressions into index arithmetic, affine maps, loop ops and branches.

#ifndef TENURE_POLYHEDRAL_INDEXEMITTER_H
#define TENURE_POLYHEDRAL_INDEXEMITTER_H

#include "Polyhedral/Model.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"

namespace tenure::nest {

class IndexEmitter {
public:
  IndexEmitter(const Space &space, mlir::ImplicitLocOpBuilder &builder,
               const mlir::IRMapping &replacements)
      : space(space), builder(builder), replacements(replacements) {}

  /// Forgets, when it ends, the values that were made while it lived.
  class Scope {
  public:
    explicit Scope(IndexEmitter &emitter)
        : emitter(emitter), mark(emitter.history.size()) {}
    Scope(const Scope &) = delete;
    ~Scope() { emitter.rollBack(mark); }

  private:
    IndexEmitter &emitter;
    size_t mark;
  };

  /// Computes the symbols of `node`, and picks the dialect of its loops.
  void startNest(const Model &model, const Node &node, bool preferAffine);
  bool isAffine() const { return affine; }

  void bind(VarId var, mlir::Value value) { remember(Expr::of(var), value); }
  mlir::Value emit(const Expr &expr);
  /// Needs `isAffine`.
  std::pair<mlir::AffineMap, SmallVector<mlir::Value>>
  createMap(ArrayRef<Expr> results);
  mlir::Operation *createLoop(const Expr &lower, const Expr &upper,
                              int64_t step, mlir::ValueRange carried);
  /// A branch on all `guards` being at least 0; it has an else block only if it
  /// has results.
  mlir::Operation *createBranch(ArrayRef<Expr> guards, mlir::TypeRange results);

private:
  void remember(const Expr &expr, mlir::Value value);
  void rollBack(size_t mark);
  mlir::Value emitVar(VarId var);
  bool prepareAffine(const Expr &expr, llvm::function_ref<bool(VarId)> isInner);
  SmallVector<Expr> getBounds(const Expr &expr, Var::Kind extreme) const;

  const Space &space;
  mlir::ImplicitLocOpBuilder &builder;
  const mlir::IRMapping &replacements;
  bool affine = false;
  std::map<Expr, mlir::Value> known;
  SmallVector<std::pair<Expr, mlir::Value>> history;
  llvm::DenseSet<mlir::Value> symbols;
};

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_INDEXEMITTER_H
