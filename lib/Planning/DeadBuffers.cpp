// Mark and sweep over ops. A write to a local buffer is live only if a live op
// reads that buffer, so chains of temporaries and accumulators die together.

#include "Analysis/Effects.h"
#include "Analysis/Roots.h"
#include "Planning/Steps.h"
#include "Report/Report.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {
namespace {

class LiveOps {
public:
  LiveOps(FunctionOpInterface function, const CallFacts &calls) {
    function.walk([&](memref::AllocOp alloc) {
      if (BufferUses uses(alloc, calls);
          isPlannable(alloc) && uses.isContained())
        locals.try_emplace(alloc, Local{std::move(uses)});
    });
    if (locals.empty())
      return;
    for (auto &[alloc, local] : locals)
      for (const BufferAccess &access : local.uses.accesses)
        if (access.reads)
          localsReadBy[access.getOp()].push_back(&local);
    live.insert(function);
    function.walk([&](Operation *op) {
      if (op != function && mattersByItself(op))
        mark(op);
    });
    markTerminators(function);
    while (!pending.empty())
      markNeeds(pending.pop_back_val());
  }

  bool hasUnreadBuffer() const {
    return llvm::any_of(locals,
                        [](auto &entry) { return !entry.second.isRead; });
  }
  bool contains(Operation *op) const { return live.contains(op); }

private:
  struct Local {
    BufferUses uses;
    bool isRead = false;
  };

  bool mattersByItself(Operation *op) const {
    OpEffects effects = getOwnEffects(op);

    // A while loop may never end.
    return effects.observable || isa<scf::WhileOp, SymbolOpInterface>(op) ||
           llvm::any_of(effects.onBuffers, [&](BufferEffect effect) {
             return effect.kind != EffectKind::Read &&
                    !locals.contains(getRoot(effect.buffer).getDefiningOp());
           });
  }

  void mark(Operation *op) {
    if (op && live.insert(op).second)
      pending.push_back(op);
  }

  void markTerminators(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (block.mightHaveTerminator())
          mark(&block.back());
  }

  void markNeeds(Operation *op) {
    mark(op->getParentOp());
    markTerminators(op);
    for (Value operand : op->getOperands())
      mark(operand.getDefiningOp());
    if (auto entry = locals.find(op); entry != locals.end())
      for (Operation *free : entry->second.uses.frees)
        mark(free);
    for (Local *local : localsReadBy.lookup(op))
      if (!std::exchange(local->isRead, true))
        for (const BufferAccess &access : local->uses.accesses)
          if (access.writes)
            mark(access.getOp());
  }

  llvm::DenseMap<Operation *, Local> locals;
  llvm::DenseMap<Operation *, SmallVector<Local *, 2>> localsReadBy;
  llvm::DenseSet<Operation *> live;
  SmallVector<Operation *> pending;
};

} // namespace

void eraseDeadBuffers(FunctionOpInterface function, const CallFacts &calls) {
  LiveOps live(function, calls);
  if (!live.hasUnreadBuffer())
    return;
  SmallVector<Operation *> dead;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (live.contains(op))
      return WalkResult::advance();
    if (isa<memref::AllocOp>(op))
      reportDone(Stage::Planning, op->getLoc(), "dead",
                 "erased a buffer whose contents are never used");
    dead.push_back(op);
    return WalkResult::skip();
  });
  for (Operation *op : dead)
    op->dropAllReferences();
  for (Operation *op : dead)
    op->erase();
}

} // namespace tenure
