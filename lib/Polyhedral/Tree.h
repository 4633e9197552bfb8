// Walks and elementary rewrites of loop trees.

#ifndef TENURE_POLYHEDRAL_TREE_H
#define TENURE_POLYHEDRAL_TREE_H

#include "Polyhedral/Model.h"

namespace tenure::nest {

/// The nodes from the root of a walk down to a statement, both included.
using Path = SmallVector<const Node *, 6>;

/// An access, and where it stands.
struct Site {
  const Access *access;
  bool isWrite;
  Path path;

  const Statement &getStatement() const { return *path.back()->asStatement(); }
  /// Whether `var` belongs to a loop on the path.
  bool owns(VarId var) const;
  /// Whether the element depends on `var`, or on data.
  bool variesWith(const Space &space, VarId var) const;
};

void forEachNode(Node &root, llvm::function_ref<void(Node &)> visit);
void forEachNode(const Node &root,
                 llvm::function_ref<void(const Node &)> visit);
void forEachStatement(Node &root, llvm::function_ref<void(Statement &)> visit);
void forEachStatement(const Node &root,
                      llvm::function_ref<void(const Statement &)> visit);
void forEachAccess(Node &root,
                   llvm::function_ref<void(Access &, bool isWrite)> visit);
void forEachAccess(
    const Node &root,
    llvm::function_ref<void(const Access &, bool isWrite)> visit);

/// Visits the bounds, guards, subscripts and indices in and of `root`.
void forEachExpr(Node &root, llvm::function_ref<void(Expr &)> visit);
void forEachExpr(const Node &root,
                 llvm::function_ref<void(const Expr &)> visit);

/// The accesses under `root`, in the order in which they are written, without
/// those to arrays that are local to a loop under it.
SmallVector<Site, 0> getSites(const Node &root);

bool hasQuotient(const Space &space, const Access &access);

/// The number of the element, counting row by row, if that is affine.
std::optional<Expr> getRowMajorIndex(const Model &model, const Access &access);

size_t countStatements(const Node &node);

void eraseNodes(std::vector<Node> &nodes,
                const llvm::DenseSet<const Node *> &dead);

/// Makes the accesses to `from` under `root` go to `to`.
void replaceArray(Node &root, ArrayId from, ArrayId to);

/// Replaces `var` in `root` and in the shapes of its local arrays.
void substitute(Model &model, Node &root, VarId var, const Expr &replacement);

Loop createLoop(Space &space, const Expr &lower, const Expr &upper,
                mlir::Location location);

/// A loop with the variable and bounds of `loop`, and nothing in it.
Loop copyHeader(const Loop &loop);

/// Makes `node` a loop over blocks of `size` trips, around a loop over a block.
void stripMine(Model &model, Node &node, int64_t size);

/// The loops from `root` down for as long as each holds just the next.
SmallVector<const Loop *, 6> getBand(const Node &root);

/// Drops the guards under `root` that always hold, and the nodes of which one
/// never does.
void simplifyGuards(const Space &space, Node &root);

/// The statement `target = value`, where `value` is read from `source`.
Node createCopy(const Model &model, Access target, Access source,
                mlir::Location location);

/// A constant that the number of trips never exceeds.
std::optional<int64_t> getMostTrips(const Space &space, const Loop &loop);

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_TREE_H
