#include "Analysis/Completion.h"
#include "Analysis/Effects.h"
#include "Analysis/OpRules.h"
#include "Ownership/Emission.h"
#include "Report/Report.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenure/Dialect/Tenure.h"

using namespace mlir;

namespace tenure {
namespace {
class HoldEmitter {
public:
  explicit HoldEmitter(Emission &emission)
      : emission(emission), flow(emission.plan.flow), builder(emission.builder),
        holdType(HoldType::get(builder.getContext())), holds(flow.roots.size()),
        lenders(flow.roots.size()) {}

  void run() {
    addReceivers();
    for (auto [id, root] : llvm::enumerate(flow.roots)) {
      if (!isCounted(id))
        continue;
      emission.needsMark = true;
      builder.moveAfter(root.value);
      if (!holds[id])
        holds[id] = createHold(id);
      for (RootId borrower : root.borrowers)
        lenders[borrower].push_back(id);
    }
    for (const Transfer &transfer : flow.junctions.transfers)
      passHolds(transfer);
    for (Operation *call : flow.calls)
      passArgumentHolds(call);
    for (Operation *store : flow.stores)
      emitStore(store);
    for (const Free &free : flow.frees)
      emitDisown(free);
    for (Operation *call : flow.foreignTasks)
      keepUntilReady(call);
    for (RootId id : llvm::seq<RootId>(holds.size()))
      if (holds[id])
        emitKeeps(id);
  }

private:
  bool isCounted(RootId id) const {
    return emission.ofRoot(id) == Regime::Counted;
  }

  Value createEmptyHold(bool isForeign) {
    return HoldOp::create(builder, holdType, Value(), isForeign);
  }

  Value getHold(Value buffer) {
    Value hold = holds[flow.getRootId(buffer)];
    return hold ? hold : createEmptyHold(/*isForeign=*/true);
  }

  bool hasHoldLane(const Junction &junction, unsigned lane) const {
    return (junction.kind == Junction::Kind::Branch ||
            junction.kind == Junction::Kind::Regions) &&
           emission.ofLane(lane) == Regime::Counted;
  }

  void addReceivers() {
    for (const Junction &junction : flow.junctions.junctions)
      for (unsigned lane : junction.getLanes())
        if (hasHoldLane(junction, lane))
          for (auto [buffer, hold] :
               llvm::zip(junction.getReceivers(lane),
                         emission.widener.addLane(junction, holdType)))
            holds[flow.getRootId(buffer)] = hold;
    FunctionOpInterface function = emission.plan.function.op;
    ArrayRef<unsigned> held = emission.getOwnConvention().heldParameters;
    for (auto [number, hold] :
         llvm::zip(held, function.getArguments().take_back(held.size())))
      holds[flow.getRootId(function.getArgument(number))] = hold;
    for (Operation *call : flow.calls)
      for (unsigned number : emission.getConvention(call).heldResults)
        holds[flow.getRootId(call->getResult(number))] =
            emission.callHolds.at(call->getResult(number));
  }

  Value createHold(RootId id) {
    const Root &root = flow.roots[id];
    Operation *op = root.value.getDefiningOp();
    switch (root.kind) {
    case Root::Kind::Allocated:
    case Root::Kind::Returned:
      return adopt(id);
    case Root::Kind::Merged: {
      auto select = cast<arith::SelectOp>(op);
      Value ifTrue = getHold(select.getTrueValue());
      return arith::SelectOp::create(builder, select.getCondition(), ifTrue,
                                     getHold(select.getFalseValue()));
    }
    case Root::Kind::Loaded: {
      Value key = getSlotKey(op, 0);
      return GetSlotOp::create(builder, holdType, getHold(op->getOperand(0)),
                               key);
    }
    case Root::Kind::Received:
      return AttachedOp::create(builder, holdType,
                                getPayloadSource(root.value));
    case Root::Kind::Parameter:
      return createEmptyHold(/*isForeign=*/true);
    case Root::Kind::Unowned:
      return borrow(id);
    }
    llvm_unreachable("unknown kind of root");
  }

  /// A hold that takes over a new buffer.
  Value adopt(RootId id) {
    Value buffer = flow.roots[id].value;
    Ownership ownership = emission.plan.getOwnership(id);
    auto allocators = ownership.getAllocators();
    if (llvm::any_of(allocators, [](unsigned kind) { return kind != 0; }))
      emitWarning(buffer.getLoc())
          << "this buffer is never freed: it is shared with a task or stored "
             "in a buffer, and a counted hold can only free what memref.alloc "
             "allocates";
    Condition isOwned = llvm::is_contained(allocators, 0);
    if (isOwned.is(true) && ownership.needsFlags())
      isOwned = emission.flags.at({buffer, 0});
    reportDone(
        Stage::Ownership, buffer.getLoc(), "hold",
        "no last use is known here, so a counted hold frees this buffer");
    return builder.pick(
        isOwned, holdType,
        [&]() -> Value {
          return HoldOp::create(builder, holdType, buffer, /*foreign=*/false);
        },
        [&] { return createEmptyHold(/*isForeign=*/true); });
  }

  /// A hold for a buffer that is not ours, or that lies in some operand.
  Value borrow(RootId id) {
    Value buffer = flow.roots[id].value;
    Operation *op = buffer.getDefiningOp();
    if (lenders[id].size() == 1)
      return holds[lenders[id].front()];
    if (isa_and_present<memref::GetGlobalOp>(op) &&
        emission.program.context.isContainer(buffer.getType()))
      return GlobalHoldOp::create(builder, holdType);
    bool isLocal =
        op && (isa<memref::AllocaOp>(op) || isManuallyDeallocated(op));
    Value hold = createEmptyHold(!isLocal && lenders[id].empty());
    for (auto [key, lender] : llvm::enumerate(lenders[id]))
      SetSlotOp::create(builder, hold,
                        arith::ConstantIndexOp::create(builder, key),
                        holds[lender]);
    return hold;
  }

  /// A number that differs between any two elements of any two containers.
  /// `position` is that of the container among the operands of `access`.
  Value getSlotKey(Operation *access, unsigned position) {
    Value container = access->getOperand(position);
    SmallVector<Value> indices(access->getOperands().drop_front(position + 1));
    auto apply = [&](AffineMap map) {
      indices = llvm::to_vector(
          *affine::expandAffineMap(builder, builder.getLoc(), map, indices));
    };
    if (auto map = access->getAttrOfType<AffineMapAttr>("map"))
      apply(map.getValue());
    Value key =
        memref::ExtractAlignedPointerAsIndexOp::create(builder, container);
    auto add = [&](Value term) {
      key = arith::AddIOp::create(builder, key, term);
    };
    if (cast<MemRefType>(container.getType()).isStrided()) {
      auto layout =
          memref::ExtractStridedMetadataOp::create(builder, container);
      add(layout.getOffset());
      for (auto [index, stride] : llvm::zip(indices, layout.getStrides()))
        add(arith::MulIOp::create(builder, index, stride));
      return key;
    }
    // With no strides there are no views either, so any numbering will do.
    Value number = arith::ConstantIndexOp::create(builder, 0);
    for (auto [dim, index] : llvm::enumerate(indices)) {
      Value size = memref::DimOp::create(builder, container, dim);
      number = arith::AddIOp::create(
          builder, arith::MulIOp::create(builder, number, size), index);
    }
    add(number);
    return key;
  }

  void attach(OpOperand &operand) {
    Value buffer = operand.get();
    if (Value hold = holds[flow.getRootId(buffer)])
      operand.set(AttachOp::create(builder, buffer.getType(), hold, buffer));
  }

  void passHolds(const Transfer &transfer) {
    const Junction &junction = flow.junctions.of(transfer);
    const Function &function = emission.plan.function;
    bool isReturn = junction.kind == Junction::Kind::Return;
    builder.moveBefore(transfer.op);
    for (auto [value, lane] : llvm::zip(transfer.values, junction.getLanes())) {
      if (emission.ofLane(lane) != Regime::Counted)
        continue;
      if (hasHoldLane(junction, lane))
        Widener::addOperand(transfer, getHold(value));
      else if (isGivenAway(function, junction, lane))
        emission.giveAway(transfer, lane,
                          Condition(GiveAwayOp::create(
                              builder, builder.getI1Type(), getHold(value))));
      else if (isa<async::YieldOp, async::ReturnOp>(transfer.op))
        attach(transfer.op->getOpOperand(lane - junction.firstLane));
    }
    if (isReturn)
      for (unsigned number : emission.getOwnConvention().heldResults)
        Widener::addOperand(transfer, getHold(transfer.values[number]));
  }

  void passArgumentHolds(Operation *call) {
    builder.moveBefore(call);
    for (unsigned number : emission.getConvention(call).heldParameters)
      Widener::addOperand(
          call, getHold(cast<CallOpInterface>(call).getArgOperands()[number]));
  }

  void emitStore(Operation *store) {
    builder.moveBefore(store);
    if (isa<async::RuntimeStoreOp>(store))
      return attach(store->getOpOperand(0));
    if (emission.plan.function.isSettled)
      return;
    builder.moveAfter(store);
    Value key = getSlotKey(store, 1), container = getHold(store->getOperand(1));
    SetSlotOp::create(builder, container, key, getHold(store->getOperand(0)));
  }

  void emitDisown(const Free &free) {
    Value hold = holds[flow.getRootId(free.buffer)];
    // A callee that frees a buffer has its hold, and disowns it then.
    if (!hold || (!free.isEscape && emission.program.getCallee(free.op)))
      return;
    builder.moveBefore(free.op);
    DisownOp::create(builder, builder.getI1Type(), hold,
                     /*deep=*/free.isEscape);
  }

  /// An external function cannot take holds, so a task waits in its stead.
  void keepUntilReady(Operation *call) {
    SmallVector<Value> kept;
    for (Value buffer : llvm::make_filter_range(call->getOperands(), isBuffer))
      if (Value hold = holds[flow.getRootId(buffer)])
        kept.push_back(hold);
    if (kept.empty())
      return;
    builder.moveAfter(call);
    auto buildBody = [&](OpBuilder &body, Location loc, ValueRange) {
      for (Value result : call->getResults())
        if (isAsyncHandle(result.getType()))
          async::RuntimeAwaitOp::create(body, loc, result);
      for (Value hold : kept)
        KeepOp::create(body, loc, hold);
      async::YieldOp::create(body, loc, ValueRange());
    };
    async::ExecuteOp::create(builder, TypeRange(), ValueRange(), ValueRange(),
                             buildBody);
  }

  /// The op after which the hold is kept for the sake of `user`: the outermost
  /// loop around it, within its task and the region of the root.
  static Operation *getAnchor(Operation *user, Region *home) {
    Operation *anchor = user;
    for (Operation *op = user; op->getParentRegion() != home;) {
      op = op->getParentOp();
      if (isa<async::ExecuteOp>(op))
        break;
      if (!isSelection(op))
        anchor = op;
    }
    return anchor;
  }

  void emitKeeps(RootId id) {
    const Root &root = flow.roots[id];
    llvm::SmallMapVector<Block *, Operation *, 4> lastInBlock;
    for (Operation *user : root.users) {
      Operation *anchor = getAnchor(user, Value(root.value).getParentRegion());
      Operation *&last = lastInBlock[anchor->getBlock()];
      if (!last || flow.graph.at(last) < flow.graph.at(anchor))
        last = anchor;
    }
    for (auto [block, last] : lastInBlock) {
      builder.moveAfter(last);
      if (last == &block->back())
        builder.moveBefore(last);
      KeepOp::create(builder, holds[id]);
    }
  }

  Emission &emission;
  const BufferFlow &flow;
  BufferBuilder &builder;
  Type holdType;
  /// By root.
  std::vector<Value> holds;
  std::vector<SmallVector<RootId, 0>> lenders;
};
} // namespace

void emitHolds(Emission &emission) { HoldEmitter(emission).run(); }

} // namespace tenure
