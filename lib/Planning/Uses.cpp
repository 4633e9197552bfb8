#include "Planning/Uses.h"

#include "Analysis/Effects.h"
#include "Analysis/OpRules.h"
#include "Analysis/Roots.h"
#include "Planning/Sizes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

static bool isFrom(Operation *op, std::initializer_list<StringRef> dialects) {
  return llvm::is_contained(dialects, op->getName().getDialectNamespace());
}

/// Whether `op` is over, with all that is in its regions, when the next starts.
static bool isSynchronous(Operation *op) {
  return isFrom(op, {"memref", "affine", "scf", "vector", "linalg"}) &&
         !isa<memref::DmaStartOp, memref::DmaWaitOp, affine::AffineDmaStartOp,
              affine::AffineDmaWaitOp>(op);
}

static bool isDeferred(OpOperand &use) {
  Region *home = use.get().getParentRegion();
  for (Operation *op = use.getOwner(); op->getParentRegion() != home;
       op = op->getParentOp())
    if (!isSynchronous(op->getParentOp()))
      return true;
  return false;
}

/// Whether the address that `op` extracts ends in comparisons only.
static bool isOnlyCompared(Operation *op) {
  llvm::SmallSetVector<Operation *, 8> reached;
  reached.insert(op);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Operation *user : reached[next]->getUsers()) {
      if (!isFrom(user, {"arith"}))
        return false;
      if (!isa<arith::CmpIOp>(user))
        reached.insert(user);
    }
  }
  return true;
}

static bool isBorrowedByCallee(OpOperand &use, const CallFacts &calls) {
  const FunctionFacts *callee = calls.getCallee(use.getOwner());
  unsigned position = use.getOperandNumber();
  return callee && isa<func::CallOp>(use.getOwner()) &&
         position < callee->borrows.size() && callee->borrows[position];
}

void BufferUses::add(OpOperand &use, const CallFacts &calls) {
  Operation *op = use.getOwner();
  if (isa<memref::DeallocOp>(op))
    return frees.push_back(op);
  if (isa<memref::DimOp, memref::RankOp>(op) ||
      (isa<memref::ExtractAlignedPointerAsIndexOp>(op) && isOnlyCompared(op)))
    return queries.push_back(op);
  if (isBorrowedByCallee(use, calls)) {
    needsAlignment = true;
    return accesses.push_back({&use, true, true});
  }

  OpEffects effects = getOwnEffects(op);
  BufferAccess access = {&use, false, false};
  for (BufferEffect effect : effects.onBuffers) {
    if (effect.buffer != use.get())
      continue;
    access.reads |= effect.kind == EffectKind::Read;
    access.writes |= effect.kind == EffectKind::Write;
    needsOwnAllocation |= effect.kind == EffectKind::Free;
  }
  needsOwnAllocation |= isFrom(op, {"tenure"}) ||
                        isa<bufferization::DeallocOp, memref::ReallocOp>(op);
  needsAlignment |= op->hasAttr("alignment");
  // A linalg op may use an operand for its shape alone.
  bool isAccess = access.reads || access.writes || isa<linalg::LinalgOp>(op);
  bool returnsHandle = llvm::any_of(op->getResultTypes(),
                                    llvm::IsaPred<BaseMemRefType, TensorType>);
  if (isAccess && !effects.unknown && isSynchronous(op) && !returnsHandle)
    accesses.push_back(access);
  else
    escapes.push_back(&use);
}

BufferUses::BufferUses(Value buffer, const CallFacts &calls) {
  SmallVector<Value> views = {buffer};
  while (!views.empty()) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *op = use.getOwner();
      // A buffer that is declared distinct must not share memory later.
      bool isDeclared = isa<memref::DistinctObjectsOp>(op);
      needsOwnAllocation |= isDeclared;
      if (isDeclared || isDeferred(use))
        escapes.push_back(&use);
      size_t known = views.size();
      for (Value result : op->getResults())
        if (getViewSource(result) == use.get())
          views.push_back(result);
      if (views.size() == known) {
        add(use, calls);
        continue;
      }
      queries.push_back(op);
      needsAlignment |=
          isa<memref::AssumeAlignmentOp, memref::ViewOp, vector::TypeCastOp>(
              op);
    }
  }
}

bool BufferUses::isWritten() const {
  return llvm::any_of(accesses, std::mem_fn(&BufferAccess::writes));
}

SmallVector<Operation *> BufferUses::getDataUsers() const {
  SmallVector<Operation *> users;
  for (const BufferAccess &access : accesses)
    users.push_back(access.getOp());
  for (OpOperand *use : escapes)
    users.push_back(use->getOwner());
  return users;
}

SmallVector<Operation *> BufferUses::getUsers() const {
  SmallVector<Operation *> users = getDataUsers();
  users.append(queries);
  return users;
}

void BufferUses::eraseFrees() {
  for (Operation *free : std::exchange(frees, {}))
    free->erase();
}

bool isPlannable(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  return type.getLayout().isIdentity() && !type.getMemorySpace() &&
         getElementBytes(type.getElementType()) &&
         alloc.getAlignment().value_or(1) <= arenaAlignment &&
         !isManuallyDeallocated(alloc);
}

SmallVector<memref::AllocOp> getAllocations(Block &block) {
  return llvm::filter_to_vector(block.getOps<memref::AllocOp>(), isPlannable);
}

} // namespace tenure
