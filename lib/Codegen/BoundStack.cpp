#include "tenure/Codegen/Passes.h"

#include "Analysis/Effects.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_BOUNDSTACKPASS
#include "tenure/Codegen/Passes.h.inc"

/// Whether the lowering of `op` takes stack space each time that it runs.
static bool takesStack(Operation *op) {
  if (auto cast = dyn_cast<memref::CastOp>(op))
    return isa<MemRefType>(cast.getSource().getType()) &&
           isa<UnrankedMemRefType>(cast.getType());
  if (isa<CallOpInterface>(op))
    return llvm::any_of(op->getResultTypes(),
                        llvm::IsaPred<UnrankedMemRefType>);
  return isa<memref::AllocaOp, LLVM::AllocaOp>(op);
}

/// Whether a use keeps the buffer where SSA values do not show it: in memory,
/// as an address, or in a task that the call starts.
static bool hidesBuffer(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto store = dyn_cast<memref::StoreOp>(user))
    return store.getValueToStore() == use.get();
  if (isa<CallOpInterface>(user))
    return llvm::any_of(user->getResultTypes(),
                        llvm::IsaPred<LLVM::LLVMPointerType>);
  return user->hasTrait<OpTrait::IsTerminator>() ||
         isa<UnrealizedConversionCastOp>(user);
}

/// The ops that use the buffers that `op` returns, or their aliases; nothing if
/// one of those may still be used after `op` has run again.
static std::optional<SmallVector<Operation *>> findLocalUsers(Operation *op) {
  if (isa<LLVM::AllocaOp>(op))
    return std::nullopt;
  SetVector<Operation *> users;
  users.insert(op);
  for (size_t next = 0; next < users.size(); ++next) {
    for (Value alias : users[next]->getResults()) {
      if (!isBuffer(alias))
        continue;
      for (OpOperand &use : alias.getUses()) {
        if (hidesBuffer(use))
          return std::nullopt;
        users.insert(use.getOwner());
      }
    }
  }
  return llvm::to_vector(users);
}

static bool mayRepeat(Block *block) {
  for (; block->isEntryBlock(); block = block->getParentOp()->getBlock()) {
    if (isa<FunctionOpInterface>(block->getParentOp()))
      return false;
    if (isa<LoopLikeOpInterface>(block->getParentOp()))
      return true;
  }
  return true;
}

/// Gives back, after `last`, the stack that has been taken since `first`.
static void restoreStack(Operation *first, Operation *last) {
  OpBuilder builder(first);
  Value top = LLVM::StackSaveOp::create(
      builder, first->getLoc(),
      LLVM::LLVMPointerType::get(builder.getContext()));
  builder.setInsertionPointAfter(last);
  LLVM::StackRestoreOp::create(builder, first->getLoc(), top);
}

/// Stock's lowering of a scope cannot hold loops.
static void inlineScope(memref::AllocaScopeOp scope) {
  restoreStack(scope, scope);
  IRRewriter rewriter(scope);
  Block &body = scope.getBodyRegion().front();
  Operation *terminator = body.getTerminator();
  rewriter.inlineBlockBefore(&body, scope);
  rewriter.replaceOp(scope, terminator->getOperands());
  rewriter.eraseOp(terminator);
}

static void hoistIfStatic(memref::AllocaOp alloca, Block &entry) {
  if (alloca->getNumOperands() != 0 || alloca->getBlock() == &entry)
    return;
  // A large buffer under a condition would cost stack on every path.
  constexpr int64_t smallElements = 1024;
  if (mayRepeat(alloca->getBlock())
          ? findLocalUsers(alloca).has_value()
          : alloca.getType().getNumElements() <= smallElements)
    alloca->moveBefore(&entry, entry.begin());
}

/// Gives back the stack that the ops of `block` take, if all of it is dead by
/// the end of the block.
static void releaseStack(Block *block) {
  auto first =
      llvm::find_if(*block, [](Operation &op) { return takesStack(&op); });
  if (first == block->end() || !mayRepeat(block))
    return;
  Operation *last = &*first;
  WalkResult result = block->walk([&](Operation *op) {
    if (!takesStack(op))
      return WalkResult::advance();
    std::optional<SmallVector<Operation *>> users = findLocalUsers(op);
    if (!users)
      return WalkResult::interrupt();
    for (Operation *user : *users) {
      Operation *ancestor = block->findAncestorOpInBlock(*user);
      if (!ancestor)
        return WalkResult::interrupt();
      if (last->isBeforeInBlock(ancestor))
        last = ancestor;
    }
    return WalkResult::advance();
  });
  if (!result.wasInterrupted())
    restoreStack(&*first, last);
}

namespace {
struct BoundStackPass : impl::BoundStackPassBase<BoundStackPass> {
  void runOnOperation() override {
    getOperation()->walk([](FunctionOpInterface function) {
      if (function.isExternal())
        return;
      // A coroutine's buffers must stay after the start of its frame, where
      // each has one slot anyway.
      if (function.getFunctionBody().getOps<LLVM::CoroBeginOp>().empty())
        function.walk([&](memref::AllocaOp alloca) {
          hoistIfStatic(alloca, function.front());
        });
      function.walk(releaseStack);
      function.walk(inlineScope);
    });
  }
};
} // namespace
} // namespace tenure
