// A suspension or an early exit is a branch out of the function's own region,
// so whatever encloses one must become branches too. Everything else keeps its
// structure.

#include "Async/Coroutines.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;

namespace tenure {

bool isExitPoint(Operation *op) {
  return isa<async::AwaitOp, async::AwaitAllOp, cf::AssertOp>(op);
}

static bool enclosesExitPoint(Operation &op) {
  auto stopAtExit = [](Operation *nested) {
    return isExitPoint(nested) ? WalkResult::interrupt()
                               : WalkResult::advance();
  };
  return op.getNumRegions() != 0 && op.walk(stopAtExit).wasInterrupted();
}

/// The stack buffers of fixed size that `scope` makes at most once per run of
/// its body. One slot serves all runs.
static SmallVector<memref::AllocaOp> getFixedAllocas(Operation *scope) {
  SmallVector<memref::AllocaOp> allocas;
  if (!scope->hasTrait<OpTrait::AutomaticAllocationScope>())
    return allocas;
  scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto alloca = dyn_cast<memref::AllocaOp>(op);
        alloca && op->getNumOperands() == 0)
      allocas.push_back(alloca);
    return op == scope ||
                   isa<scf::IfOp, scf::IndexSwitchOp, affine::AffineIfOp>(op)
               ? WalkResult::advance()
               : WalkResult::skip();
  });
  return allocas;
}

/// Lowers `op` one step: to branches, or to another structured op.
bool Flattener::lower(Operation *op, Block &entry) {
  PatternRewriter rewriter(context);
  rewriter.setInsertionPoint(op);
  for (memref::AllocaOp alloca : getFixedAllocas(op))
    alloca->moveBefore(&entry, entry.begin());

  if (auto scope = dyn_cast<memref::AllocaScopeOp>(op)) {
    Block &body = scope.getBodyRegion().front();
    Operation *yield = body.getTerminator();
    rewriter.inlineBlockBefore(&body, op);
    rewriter.replaceOp(op, yield->getOperands());
    rewriter.eraseOp(yield);
    return true;
  }
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op)) {
    if (!linalgOp.hasPureBufferSemantics() ||
        failed(linalg::linalgOpToLoops(rewriter, linalgOp)))
      return false;
    rewriter.eraseOp(op);
    return true;
  }
  // A forall with results works on tensors, which have no order of updates.
  if (isa<scf::ForallOp>(op) && op->getNumResults() != 0)
    return false;

  if (!patterns) {
    RewritePatternSet set(context);
    populateAffineToStdConversionPatterns(set);
    populateSCFToControlFlowConversionPatterns(set);
    patterns = std::move(set);
  }
  PatternApplicator applicator(*patterns);
  applicator.applyDefaultCostModel();
  SmallVector<Operation *> yields;
  if (isa<affine::AffineForOp, affine::AffineIfOp>(op))
    for (Region &region : op->getRegions())
      for (Block &block : region)
        yields.push_back(block.getTerminator());
  if (failed(applicator.matchAndRewrite(op, rewriter)))
    return false;
  for (Operation *yield : yields) {
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield->getOperands());
  }
  return true;
}

void Flattener::flatten(func::FuncOp function) {
  for (bool changed = true; changed;) {
    SmallVector<Operation *> enclosing;
    for (Operation &op : function.getOps())
      if (enclosesExitPoint(op))
        enclosing.push_back(&op);
    // Last first, so that no op is moved to a new block twice.
    changed = false;
    for (Operation *op : llvm::reverse(enclosing))
      changed |= lower(op, function.front());
  }
}

} // namespace tenure
