// Turns index arithmetic and chains of views into expressions.

#ifndef TENURE_POLYHEDRAL_INDEXREADER_H
#define TENURE_POLYHEDRAL_INDEXREADER_H

#include "Polyhedral/Expr.h"
#include "mlir/IR/AffineMap.h"
#include "mlir/IR/OpDefinition.h"

namespace tenure::nest {

class IndexReader {
public:
  explicit IndexReader(Space &space) : space(space) {}

  /// Values defined outside `op` may stand as symbols from now on.
  void enterNest(mlir::Operation *op) { nest = op; }
  bool isOuter(mlir::Value value) const;
  void bind(mlir::Value index, const Expr &expr) { known[index] = expr; }

  std::optional<Expr> read(mlir::OpFoldResult index);
  std::optional<Expr> read(mlir::AffineExpr expr, ArrayRef<Expr> operands,
                           unsigned dimensionCount);
  std::optional<SmallVector<Expr, 2>> readAll(mlir::ValueRange indices);
  std::optional<SmallVector<Expr, 2>> readAll(mlir::AffineMap map,
                                              ArrayRef<Expr> operands);
  std::optional<SmallVector<Expr, 2>> readAll(mlir::AffineMap map,
                                              mlir::ValueRange operands);
  /// The least, or else the greatest, result of `map`.
  std::optional<Expr> readExtreme(mlir::AffineMap map,
                                  mlir::ValueRange operands, bool least);
  std::optional<Expr> readSize(mlir::Value memref, unsigned dimension);

  /// Follows `memref` through the views that have an affine meaning, rewriting
  /// `subscripts` to match, and returns the memref at which they end.
  mlir::Value resolveViews(mlir::Value memref,
                           SmallVector<Expr, 2> &subscripts);

  /// Returns one of `sizes`, which the program says are equal. If `remember`,
  /// `getPreferred` turns the others into that one from now on.
  Expr unify(ArrayRef<Expr> sizes, bool remember);
  Expr getPreferred(const Expr &expr);

private:
  std::optional<Expr> readDefinition(mlir::Value index);
  std::optional<Expr> readViewSize(mlir::Operation *view, unsigned dimension);
  std::optional<SmallVector<Expr, 2>> lookThrough(mlir::Operation *view,
                                                  ArrayRef<Expr> subscripts);

  Space &space;
  mlir::Operation *nest = nullptr;
  llvm::DenseMap<mlir::Value, std::optional<Expr>> known;
  llvm::DenseMap<VarId, Expr> preferred;
  unsigned depth = 0;
};

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_INDEXREADER_H
