// Allocations, views, accesses and frees.

#include "Analysis/Effects.h"
#include "Check/Interpreter.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tenure::check {

bool Interpreter::runViewOp(Operation *op, State &state) {
  if (isa<memref::DimOp, memref::RankOp>(op))
    return true;
  if (isa<memref::GetGlobalOp>(op)) {
    Value global = op->getResult(0);
    set(global,
        state.add(Fact::Buffer, {.origin = global, .owner = Owner::Global}),
        state);
    return true;
  }
  if (isa<memref::DistinctObjectsOp>(op)) {
    for (auto [result, operand] :
         llvm::zip(op->getResults(), op->getOperands()))
      set(result, get(operand, state), state);
    return true;
  }
  auto view = dyn_cast<ViewLikeOpInterface>(op);
  if (!view && !isa<memref::TransposeOp>(op))
    return false;
  Fact fact = get(view ? view.getViewSource() : op->getOperand(0), state);
  if (fact.kind != Fact::Buffer || !isBuffer(op->getResult(0)))
    return false;
  if (!isa<memref::CastOp, memref::MemorySpaceCastOp,
           memref::AssumeAlignmentOp>(op))
    fact.flags |= Fact::Reindexed;
  if (isa<memref::SubViewOp, memref::ViewOp, memref::TransposeOp>(op))
    fact.flags |= Fact::View;
  if (isa<memref::ViewOp>(op))
    fact.flags |= Fact::Shifted;
  // These stand for the whole allocation again.
  if (isa<memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp>(op))
    fact.flags &= ~Fact::View;
  set(op->getResult(0), fact, state);
  return true;
}

void Interpreter::checkAlive(OpOperand &use, State &state, bool isSuspicion) {
  Fact fact = get(use.get(), state);
  if (fact.kind != Fact::Buffer && fact.kind != Fact::Handle)
    return;
  const Cell &cell = state[fact];
  if (!cell.end || cell.isUnset)
    return findings.pass(&use);
  bool isCounted = fact.kind == Fact::Handle,
       isStack = cell.owner == Owner::Stack;
  findings.fail(
      &use, state,
      {use.getOwner()->getLoc(),
       isSuspicion ? "an unknown op is given something that has been released"
       : isCounted ? "use of a handle after its last reference is gone"
       : isStack   ? "use of a stack buffer after its function has returned"
                   : "use after free",
       {{cell.origin.getLoc(), "it comes from here"},
        {cell.end->getLoc(), isCounted ? "the last reference goes here"
                             : isStack ? "it ends with this function"
                                       : "it is freed here"}},
       isSuspicion});
}

static const char *findBadFree(Fact fact, const Cell &cell) {
  switch (cell.owner) {
  case Owner::Stack:
    return "free of a stack buffer";
  case Owner::Global:
    return "free of a global";
  default:
    return cell.end                      ? "double free"
           : fact.flags & Fact::View     ? "free of a view"
           : cell.owner == Owner::Caller ? "free of a borrowed argument"
                                         : nullptr;
  }
}

void Interpreter::free(OpOperand &use, State &state) {
  Fact fact = get(use.get(), state);
  if (fact.kind != Fact::Buffer)
    return;
  Cell &cell = state[fact];
  Fault fault = {use.getOwner()->getLoc(),
                 "",
                 {{cell.origin.getLoc(), "it comes from here"}}};
  auto racing = llvm::find_if(state.accesses, [&](const TaskAccess &access) {
    return access.buffer == fact.number && !access.orderedIn;
  });
  if (const char *message = findBadFree(fact, cell)) {
    fault.message = message;
    if (cell.end)
      fault.notes.emplace_back(cell.end->getLoc(), "it is first freed here");
  } else if (racing != state.accesses.end()) {
    fault.isSuspicion = racing->isDoubtful;
    fault.isConditional = racing->isConditional;
    fault.message = racing->isDoubtful
                        ? "cannot show that a task is done with this buffer"
                        : "free that races with a task";
    fault.notes.emplace_back(racing->op->getLoc(), "the task uses it here");
  }
  if (fault.message.empty())
    findings.pass(&use);
  else
    findings.fail(&use, state, fault);
  if (!cell.end && cell.owner != Owner::Stack && cell.owner != Owner::Global)
    cell.end = use.getOwner();
  std::erase_if(state.accesses, [&](const TaskAccess &access) {
    return access.buffer == fact.number;
  });
}

void Interpreter::hide(Fact fact, State &state) {
  if (!fact.hasCell() || fact.kind == Fact::Truth)
    return;
  state[fact].isHidden = true;
  if (fact.kind != Fact::Handle)
    return;
  state[fact].owner = Owner::Unknown;
  hide(state[fact].payload, state);
  for (TaskAccess &access : state.accesses)
    access.isDoubtful |= llvm::is_contained(access.doneBy, fact.number);
}

void Interpreter::checkFate(const Cell &cell, const State &state) {
  Site site = cell.origin.getAsOpaquePointer();
  bool isCounted = isHandle(cell.origin);
  if (cell.owner != Owner::Heap ||
      (isCounted ? cell.count <= 0 : cell.end != nullptr))
    return findings.pass(site);
  bool isSuspicion = isCounted ? cell.isListed : cell.isHidden;
  findings.fail(
      site, state,
      {cell.origin.getLoc(),
       isSuspicion ? (isCounted ? "cannot show that this handle is released"
                                : "cannot show that this buffer is freed")
       : isCounted ? "leak: a reference to this handle is never dropped"
                   : "leak: this buffer is never freed",
       {},
       isSuspicion});
}

/// Whether `buffer` is one condition on the stack, of which we see every use.
static bool isFlagCell(Value buffer, Fact fact, State &state) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  return type && type.getRank() == 0 && type.getElementType().isInteger(1) &&
         fact.kind == Fact::Buffer && !fact.flags &&
         state[fact].owner == Owner::Stack && !state[fact].isHidden;
}

void Interpreter::runPlainOp(Operation *op, State &state) {
  Fact loaded;
  OpEffects effects = getOwnEffects(op);
  auto has = [&](EffectKind kind, Value buffer) {
    return llvm::any_of(effects.onBuffers, [&](BufferEffect effect) {
      return effect.kind == kind && effect.buffer == buffer;
    });
  };
  for (OpOperand &use : op->getOpOperands()) {
    Fact fact = get(use.get(), state);
    bool writes = has(EffectKind::Write, use.get());
    if (has(EffectKind::Free, use.get()) ||
        (isa<memref::ReallocOp>(op) && fact.kind == Fact::Buffer)) {
      free(use, state);
    } else if (writes || has(EffectKind::Read, use.get())) {
      checkAlive(use, state);
      access(use, writes, state);
      bool isFlag = isFlagCell(use.get(), fact, state);
      if (writes && fact.kind == Fact::Buffer)
        state[fact].payload = isFlag && isa<memref::StoreOp>(op)
                                  ? get(op->getOperand(0), state)
                                  : Fact();
      else if (isFlag && isa<memref::LoadOp>(op))
        loaded = state[fact].payload;
      // Whoever gets the tensor may come to own the buffer.
      if (isa<bufferization::ToTensorOp>(op))
        hide(fact, state);
    } else if (fact.hasCell() && !isa<linalg::LinalgOp, arith::CmpIOp>(op)) {
      if (effects.unknown)
        checkAlive(use, state, /*isSuspicion=*/true);
      hide(fact, state);
    }
  }
  for (Value result : op->getResults()) {
    Fact fact =
        loaded.kind == Fact::Nothing ? makeUnknown(result, state) : loaded;
    if (fact.kind == Fact::Buffer &&
        (has(EffectKind::Allocate, result) || isa<memref::ReallocOp>(op)))
      state[fact] = {
          .origin = result,
          .owner = isa<memref::AllocaOp>(op) ? Owner::Stack : Owner::Heap,
          .isHidden = op->hasAttr(
              bufferization::BufferizationDialect::kManualDeallocation),
          .isOfRecursion = isRecursing && isa<memref::AllocaOp>(op)};
    set(result, fact, state);
  }
}

} // namespace tenure::check
