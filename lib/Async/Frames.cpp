// LLVM moves a coroutine's stack objects into its frame, one slot for each, and
// aborts on any whose size is not constant.

#include "Async/Lowering.h"
#include "Dialect/Marks.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenure/RuntimeABI.h"

using namespace mlir;

namespace tenure {

static bool isUnranked(Type type) { return isa<UnrankedMemRefType>(type); }

/// Whether several buffers from `alloca` can exist at once.
static bool accumulates(memref::AllocaOp alloca,
                        DenseMap<Region *, DenseSet<Block *>> &repeated) {
  for (Operation *op = alloca;; op = op->getParentOp()) {
    auto [blocks, isNew] = repeated.try_emplace(op->getParentRegion());
    if (isNew)
      blocks->second = getRepeatedBlocks(*op->getParentRegion());
    if (blocks->second.contains(op->getBlock()) ||
        isa<scf::WhileOp>(op->getParentOp()))
      return true;
    if (op->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>())
      return false;
  }
}

/// Moves `op`, which makes descriptors of unknown size on the stack, into a
/// function that copies them to storage of fixed size.
static void isolateDescriptors(Operation *op, RuntimeBuilder &builder,
                               Payloads &payloads) {
  builder.moveTo(op);
  SmallVector<Value> arguments(op->getOperands());
  SmallVector<Type> ranked;
  for (Type type : op->getResultTypes()) {
    if (isUnranked(type))
      arguments.push_back(builder.createSlots(TenureDescriptorWords));
    else
      ranked.push_back(type);
  }
  auto function = func::FuncOp::create(
      op->getLoc(), "tenure.unranked",
      builder.getFunctionType(ValueRange(arguments).getTypes(), ranked));
  makeInternal(function);
  function.setNoInline(true);
  builder.symbols.insert(function);
  auto call = func::CallOp::create(builder, function, arguments);

  Block *body = function.addEntryBlock();
  unsigned nextStorage = op->getNumOperands();
  SmallVector<Value> returned;
  for (Value result : op->getResults()) {
    if (!isUnranked(result.getType())) {
      result.replaceAllUsesWith(call.getResult(returned.size()));
      returned.push_back(result);
      continue;
    }
    builder.setInsertionPoint(op);
    result.replaceAllUsesWith(
        payloads.viewUnranked(arguments[nextStorage], result.getType()));
    builder.setInsertionPointToEnd(body);
    payloads.storeUnranked(result, body->getArgument(nextStorage++));
  }
  builder.setInsertionPointToEnd(body);
  func::ReturnOp::create(builder, returned);
  op->moveBefore(body, body->begin());
  op->setOperands(body->getArguments().take_front(op->getNumOperands()));
}

void prepareFrame(func::FuncOp coroutine, Value task, RuntimeBuilder &builder,
                  Payloads &payloads) {
  SmallVector<memref::AllocaOp> onHeap;
  SmallVector<Operation *> makeDescriptors;
  DenseMap<Region *, DenseSet<Block *>> repeated;
  coroutine.walk<WalkOrder::PreOrder>([&](Operation *op) {
    // A threaded loop becomes a function of its own.
    if (op->hasAttr(threadedAttrName))
      return WalkResult::skip();
    if (auto alloca = dyn_cast<memref::AllocaOp>(op);
        alloca && (op->getNumOperands() != 0 || accumulates(alloca, repeated)))
      onHeap.push_back(alloca);
    if (isa<CallOpInterface, memref::ReshapeOp, memref::MemorySpaceCastOp>(
            op) &&
        llvm::any_of(op->getResultTypes(), isUnranked))
      makeDescriptors.push_back(op);
    return WalkResult::advance();
  });

  for (memref::AllocaOp alloca : onHeap) {
    builder.moveTo(alloca);
    Value buffer = memref::AllocOp::create(
        builder, alloca.getType(), alloca.getDynamicSizes(),
        alloca.getSymbolOperands(), alloca.getAlignmentAttr());
    builder.call("tenureFreeWithFrame",
                 {task, payloads.getAllocatedPointer(buffer)});
    builder.replace(alloca, buffer);
  }
  for (Operation *op : makeDescriptors)
    isolateDescriptors(op, builder, payloads);

  builder.setLoc(coroutine.getLoc());
  for (Value argument : coroutine.getArguments()) {
    if (!isUnranked(argument.getType()))
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(argument.getUses()));
    builder.setInsertionPointAfter(
        *coroutine.getOps<LLVM::CoroBeginOp>().begin());
    Value storage = builder.createSlots(TenureDescriptorWords);
    payloads.storeUnranked(argument, storage);
    Value copy = payloads.viewUnranked(storage, argument.getType());
    for (OpOperand *use : uses)
      use->set(copy);
  }
}

} // namespace tenure
