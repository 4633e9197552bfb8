// Tasks, the order between them, and reference counts. A task runs where it is
// started, and its accesses stay on record until an await orders them.

#include "Analysis/Types.h"
#include "Check/Interpreter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenure/Dialect/Tenure.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenure::check {

bool isHandle(Value value) {
  return isAsyncHandle(value.getType()) || isa<HoldType>(value.getType());
}

Fact Interpreter::makeHandle(Value value, State &state) {
  return state.add(Fact::Handle,
                   {.origin = value,
                    .owner = countsReferences ? Owner::Heap : Owner::Unknown,
                    .isHidden = true,
                    .count = 1});
}

void Interpreter::dropReferences(OpOperand &use, int64_t count, State &state) {
  Fact fact = get(use.get(), state);
  if (fact.kind != Fact::Handle || state[fact].owner != Owner::Heap)
    return;
  Cell &cell = state[fact];
  if (count > cell.count)
    findings.fail(&use, state,
                  {use.getOwner()->getLoc(),
                   "release of a reference that is not there",
                   {{cell.origin.getLoc(), "it comes from here"}}});
  cell.count = std::max<int64_t>(cell.count - count, 0);
  cell.end = cell.count ? nullptr : use.getOwner();
}

static bool touchesWhole(OpOperand &use) {
  auto structured = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return structured
             ? structured.getMatchingIndexingMap(&use).isProjectedPermutation()
             : isa<memref::CopyOp>(use.getOwner());
}

static bool mustConflict(const TaskAccess &first, const TaskAccess &second) {
  return first.buffer == second.buffer && (first.writes || second.writes) &&
         (first.isWhole || second.isWhole ||
          (first.element && first.element == second.element));
}

void Interpreter::access(OpOperand &use, bool writes, State &state) {
  Fact fact = get(use.get(), state);
  Operation *op = use.getOwner();
  if (fact.kind != Fact::Buffer || (!taskDepth && state.accesses.empty()))
    return;
  bool isDirect = !(fact.flags & Fact::Reindexed);
  TaskAccess current = {
      fact.number, op, writes, isDirect && touchesWhole(use), {}, taskDepth};
  ValueRange indices = op->getOperands().drop_front(use.getOperandNumber() + 1);
  if (isDirect && isa<memref::LoadOp, memref::StoreOp>(op) &&
      llvm::all_of(indices, [&](Value index) {
        return get(index, state).kind == Fact::Constant;
      }))
    current.element = llvm::map_to_vector(
        indices, [&](Value index) { return get(index, state).number; });

  for (const TaskAccess &other : state.accesses)
    if (!other.orderedIn && mustConflict(other, current))
      findings.fail(
          &use, state,
          {op->getLoc(),
           other.isDoubtful ? "cannot show that a task is done with this buffer"
                            : "data race with a task",
           {{other.op->getLoc(), "the task uses the same memory here"}},
           other.isDoubtful,
           other.isConditional});
  if (taskDepth && !llvm::is_contained(state.accesses, current))
    state.accesses.push_back(std::move(current));
}

void Interpreter::await(Fact handle, State &state) {
  if (handle.kind != Fact::Handle)
    return;
  // What a task waits for here may come later in our order.
  state.isOutOfOrder |=
      taskDepth && (state[handle].isHidden || state[handle].isUnset);
  auto isDone = [&](const TaskAccess &access) {
    return !access.orderedIn &&
           llvm::is_contained(access.doneBy, handle.number);
  };
  if (!taskDepth)
    std::erase_if(state.accesses, isDone);
  for (TaskAccess &access : state.accesses)
    if (isDone(access))
      access.orderedIn = taskDepth;
}

/// Tenure frees no buffer on an edge of failure or cancellation that nothing in
/// the whole program can cause.
void Interpreter::doubtEarlyExit(State &state) {
  for (Cell &cell : state.cells) {
    if (cell.isListed)
      cell.owner = Owner::Unknown;
    cell.isHidden |=
        !sharesHandles && isa<BaseMemRefType>(cell.origin.getType());
  }
}

static bool isOnStack(Value address) {
  while (auto element = address.getDefiningOp<LLVM::GEPOp>())
    address = element.getBase();
  return address.getDefiningOp<LLVM::AllocaOp>();
}

/// The count of a handle that is listed on the stack is followed up to an early
/// exit.
bool Interpreter::runListOp(Operation *op, State &state) {
  if (!isa<UnrealizedConversionCastOp>(op) || op->getNumOperands() != 1)
    return false;
  Fact handle = get(op->getOperand(0), state);
  if (handle.kind != Fact::Handle ||
      !llvm::all_of(op->getUsers(), [](Operation *user) {
        auto store = dyn_cast<LLVM::StoreOp>(user);
        return store && isOnStack(store.getAddr());
      }))
    return false;
  return state[handle].isListed = true;
}

States Interpreter::runTask(Operation *op, State start,
                            function_ref<States(State)> body) {
  llvm::SaveAndRestore inTask(taskDepth, taskDepth + 1);
  States states = body(std::move(start));
  for (State &state : states) {
    SmallVector<Fact> payloads = std::exchange(state.passed, {});
    size_t tokens = op->getNumResults() - payloads.size();
    for (auto [position, result] : llvm::enumerate(op->getResults()))
      state.passed.push_back(state.add(
          Fact::Handle,
          {.origin = result,
           .payload =
               position < tokens ? Fact() : payloads[position - tokens]}));
    for (TaskAccess &access : state.accesses) {
      if (access.orderedIn != taskDepth)
        continue;
      access.orderedIn = 0;
      for (Fact handle : state.passed)
        access.doneBy.push_back(handle.number);
    }
  }
  return states;
}

States Interpreter::runExecute(async::ExecuteOp op, State start) {
  return runTask(op, std::move(start), [&](State state) {
    for (Value dependency : op->getOperands())
      await(get(dependency, state), state);
    for (auto [operand, argument] :
         llvm::zip(op.getBodyOperands(), op.getBody()->getArguments())) {
      Fact handle = get(operand, state);
      bool isKnown = handle.kind == Fact::Handle &&
                     state[handle].payload.kind != Fact::Nothing;
      state.passed.push_back(isKnown ? state[handle].payload
                                     : makeUnknown(argument, state));
    }
    return runRegion(op.getBodyRegion(), std::move(state));
  });
}

bool Interpreter::runAsyncOp(Operation *op, State &state) {
  if (!isa_and_present<async::AsyncDialect, TenureDialect>(op->getDialect()))
    return false;
  SmallVector<Fact> operands;
  for (OpOperand &use : op->getOpOperands()) {
    checkAlive(use, state);
    operands.push_back(get(use.get(), state));
  }
  // A result owns one reference, unless it was held by something else.
  for (Value result : op->getResults()) {
    bool isNew =
        isHandle(result) &&
        !isa<async::AwaitOp, async::RuntimeLoadOp, async::CreateGroupOp>(op);
    set(result, isNew ? makeHandle(result, state) : makeUnknown(result, state),
        state);
  }
  Fact first = operands.empty() ? Fact() : operands.front();
  Fact result = op->getNumResults() ? get(op->getResult(0), state) : Fact();
  auto getCount = [&] {
    return op->getAttrOfType<IntegerAttr>("count").getInt();
  };

  if (isa<async::RuntimeCreateOp>(op)) {
    state[result].isUnset = true;
    state[result].isHidden = false;
  } else if (isa<HoldOp, AttachOp>(op)) {
    // A hold frees its buffer; its count is checked, not the buffer's uses.
    if (!operands.empty() && operands.back().kind == Fact::Buffer) {
      state[operands.back()].owner = Owner::Unknown;
      if (isa<AttachOp>(op))
        set(op->getResult(0), operands.back(), state);
    }
  } else if (isa<async::RuntimeStoreOp>(op)) {
    hide(first, state);
  } else if (first.kind != Fact::Handle) {
    return true;
  } else if (isa<async::AwaitOp, async::AwaitAllOp, async::RuntimeAwaitOp,
                 async::RuntimeAwaitAndResumeOp>(op)) {
    await(first, state);
  } else if (isa<async::AddToGroupOp, async::RuntimeAddToGroupOp>(op)) {
    for (TaskAccess &access : state.accesses)
      if (operands[1].hasCell() &&
          llvm::is_contained(access.doneBy, first.number))
        access.doneBy.push_back(operands[1].number);
  } else if (isa<async::RuntimeSetAvailableOp, async::RuntimeSetErrorOp>(op)) {
    state[first].isUnset = false;
    for (TaskAccess &access : state.accesses)
      if (access.orderedIn)
        access.doneBy.push_back(first.number);
  } else if (isa<async::RuntimeDropRefOp, DropRefOp>(op)) {
    dropReferences(op->getOpOperand(0), getCount(), state);
  } else if (isa<async::RuntimeAddRefOp, AddRefOp>(op) &&
             state[first].owner == Owner::Heap) {
    state[first].count += getCount();
    state[first].end = nullptr;
  }
  if (isa<async::AwaitOp, async::RuntimeLoadOp>(op) && op->getNumResults())
    set(op->getResult(0), state[first].payload, state);
  return true;
}

} // namespace tenure::check
