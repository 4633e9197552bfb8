#include "Schedule/Prefetch.h"

#include "Polyhedral/Estimates.h"

namespace tenure::nest {

namespace {
/// A loop over rows around a vector loop with no loop in it.
struct Pass {
  Node *node;
  Loop *rows, *columns;
};
} // namespace

static std::optional<Pass> findPass(Node &node) {
  Loop *rows = node.asLoop();
  if (!rows || rows->lanes > 1)
    return std::nullopt;
  for (Node &child : rows->body)
    if (Loop *columns = child.asLoop();
        columns && columns->lanes > 1 && !columns->hasInnerLoop())
      return Pass{&node, rows, columns};
  return std::nullopt;
}

static bool haveSameBounds(const Loop &first, const Loop &second) {
  return first.lower == second.lower && first.upper == second.upper;
}

/// Whether `access` walks in order through new rows of a large buffer.
static bool isStream(const Model &model, const SchedulePassOptions &target,
                     const Loop &blocks, const Pass &pass,
                     const Access &access) {
  return access.isAffine() && model.arrays[access.array].buffer &&
         !llvm::is_contained(pass.rows->locals, access.array) &&
         !llvm::is_contained(pass.columns->locals, access.array) &&
         estimateBytes(model, access.array) > target.l2Bytes &&
         getWalk(model, access, pass.columns->var) == Walk::Unit &&
         getWalk(model, access, blocks.var) != Walk::Still;
}

static void shareInBlock(Model &model, const SchedulePassOptions &target,
                         Loop &blocks) {
  Space &space = model.space;
  SmallVector<Pass> passes;
  for (Node &child : blocks.body)
    if (std::optional<Pass> pass = findPass(child))
      passes.push_back(*pass);
  if (passes.size() < 2)
    return;
  auto work = llvm::map_to_vector(
      passes, [&](Pass pass) { return estimateWork(space, *pass.node); });
  const Pass &host = passes[llvm::max_element(work) - work.begin()];

  llvm::SmallDenseSet<ArrayId> seen;
  for (const Pass &pass : passes)
    for (const Node &node : pass.columns->body)
      forEachAccess(node, [&](const Access &access, bool) {
        if (!seen.insert(access.array).second || &pass == &host ||
            !isStream(model, target, blocks, pass, access) ||
            !haveSameBounds(*pass.rows, *host.rows) ||
            !haveSameBounds(*pass.columns, *host.columns))
          return;
        // An earlier pass has its turn again in the next block.
        Access wanted = access;
        for (Expr &subscript : wanted.subscripts) {
          subscript = space.substitute(subscript, pass.rows->var,
                                       Expr::of(host.rows->var));
          subscript = space.substitute(subscript, pass.columns->var,
                                       Expr::of(host.columns->var));
          subscript = space.substitute(subscript, blocks.var,
                                       Expr::of(blocks.var) + (&pass < &host));
        }
        host.columns->prefetches.push_back(std::move(wanted));
      });
}

void sharePrefetches(Model &model, const SchedulePassOptions &target,
                     Node &root) {
  forEachNode(root, [&](Node &node) {
    if (Loop *loop = node.asLoop(); loop && loop->lanes * loop->copies == 1)
      shareInBlock(model, target, *loop);
  });
}

} // namespace tenure::nest
