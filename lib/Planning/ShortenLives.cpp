#include "Planning/Steps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// Asking for a size must not keep a buffer alive.
static void answerSizeQueries(memref::AllocOp alloc) {
  for (Operation *user : llvm::make_early_inc_range(alloc->getUsers())) {
    auto query = dyn_cast<memref::DimOp>(user);
    std::optional<int64_t> dim =
        query ? query.getConstantIndex() : std::nullopt;
    if (!dim || *dim < 0 || *dim >= alloc.getType().getRank())
      continue;
    OpBuilder builder(query);
    query.replaceAllUsesWith(builder.createOrFold<memref::DimOp>(
        query.getLoc(), alloc, query.getIndex()));
    query.erase();
  }
}

/// The block of `branch` that holds all `users`, if it runs at most once.
static Block *getOnlyBranch(Operation *branch, ArrayRef<Operation *> users) {
  // An affine bound may rely on the buffer being defined outside.
  if (!isa<scf::IfOp, scf::IndexSwitchOp, affine::AffineIfOp>(branch) ||
      llvm::any_of(users, llvm::IsaPred<memref::DimOp>))
    return nullptr;
  for (Region &region : branch->getRegions())
    if (llvm::all_of(users, [&](Operation *user) {
          return region.findAncestorOpInRegion(*user);
        }))
      return &region.front();
  return nullptr;
}

void shortenLives(Block &block, const CallFacts &calls) {
  SmallVector<memref::AllocOp> allocs = getAllocations(block);
  if (allocs.empty())
    return;
  llvm::for_each(allocs, answerSizeQueries);
  Timeline timeline(block);
  for (memref::AllocOp alloc : allocs) {
    BufferUses uses(alloc, calls);
    SmallVector<Operation *> users = uses.getUsers();
    std::optional<Span> used = timeline.getSpan(users);
    std::optional<Span> freed = timeline.getSpan(uses.frees);
    if (!used || (!freed && !uses.frees.empty()))
      continue;
    Operation *first = timeline[used->first], *last = timeline[used->last];
    // In a task, frees on several paths may be there to precede a failure.
    if (!uses.isContained() ||
        (freed && !uses.isFreedOnceIn(&block) && calls.isInTask(alloc))) {
      if (!freed || freed->first >= used->first)
        alloc->moveBefore(first);
      continue;
    }

    uses.eraseFrees();
    OpBuilder builder(alloc.getContext());
    if (Block *branch = getOnlyBranch(first, users)) {
      alloc->moveBefore(&branch->front());
      builder.setInsertionPoint(branch->getTerminator());
    } else {
      alloc->moveBefore(first);
      builder.setInsertionPointAfter(last);
    }
    if (freed)
      memref::DeallocOp::create(builder, alloc.getLoc(), alloc);
  }
}

} // namespace tenure
