// A coroutine is lowered with a frame, as a task of the runtime, or without
// one, as a plain function whose results are ready when it returns. If its plan
// allows both, the original function chooses between them.

#include "Async/Lowering.h"
#include "Dialect/Marks.h"

#include "Async/Coroutines.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tenure/RuntimeABI.h"

using namespace mlir;

namespace tenure {
namespace {

/// The exit by which `branch` leaves once it has recorded a failure.
std::optional<unsigned> getFailureExit(Operation *branch) {
  if (isa<async::CoroSuspendOp>(branch))
    return 2;
  if (!isa<cf::CondBranchOp>(branch))
    return std::nullopt;
  if (branch->hasAttr(assertAttrName))
    return cf::CondBranchOp::falseIndex;
  Operation *test = branch->getOperand(0).getDefiningOp();
  if (test && test->hasAttr(propagatesAttrName))
    return cf::CondBranchOp::trueIndex;
  return std::nullopt;
}

/// What the two lowerings share.
class CoroutineLowering {
public:
  virtual ~CoroutineLowering() = default;

protected:
  /// `flavour` picks the library's functions that record a failure.
  CoroutineLowering(func::FuncOp function, RuntimeBuilder &builder,
                    Payloads &payloads, StringRef flavour)
      : function(function), builder(builder), payloads(payloads),
        prefix(("tenure." + flavour).str()) {
    for (auto end : function.getOps<async::CoroEndOp>())
      exit = end->getBlock()->getTerminator();
    findUnexplainedBlocks();
  }

  bool isResult(Value value) const {
    return exit && llvm::is_contained(exit->getOperands(), value);
  }

  /// Lowers the ops that fail the coroutine or complete its results.
  void lowerOutcomes(Value failure) {
    auto check = [&](Value holds, Value location, StringRef message) {
      builder.call(prefix + ".check",
                   {failure, holds, location, builder.getString(message)});
    };
    for (Operation &op :
         llvm::make_early_inc_range(function.getBody().getOps())) {
      builder.moveTo(&op);
      if (auto message = dyn_cast_or_null<StringAttr>(
              op.removeDiscardableAttr(assertAttrName))) {
        check(op.getOperand(0), builder.getLocationString(), message);
      } else if (op.hasAttr(propagatesAttrName)) {
        builder.replace(&op, builder.call(prefix + ".propagate",
                                          {failure, op.getOperand(0)}));
      } else if (isa<async::RuntimeSetAvailableOp, async::RuntimeSetErrorOp>(
                     op) &&
                 isResult(op.getOperand(0))) {
        bool fails = isa<async::RuntimeSetErrorOp>(op);
        if (fails && unexplained.erase(op.getBlock()))
          check(arith::ConstantIntOp::create(builder, 0, 1),
                builder.getLocationString(), "the task failed");
        complete(op.getOperand(0), fails);
        op.erase();
      }
    }
  }

  virtual void complete(Value result, bool fails) = 0;

  func::FuncOp function;
  RuntimeBuilder &builder;
  Payloads &payloads;
  /// The return of the coroutine's results.
  Operation *exit = nullptr;

private:
  /// Finds the blocks that can be reached with no failure on record. Those that
  /// fail are among them only if a pass has folded the branch with the reason.
  void findUnexplainedBlocks() {
    for (SmallVector<Block *> worklist{&function.front()}; !worklist.empty();) {
      Block *block = worklist.pop_back_val();
      if (!unexplained.insert(block).second)
        continue;
      for (auto [index, successor] : llvm::enumerate(block->getSuccessors()))
        if (getFailureExit(block->getTerminator()) != index)
          worklist.push_back(successor);
    }
  }

  DenseSet<Block *> unexplained;
  std::string prefix;
};

class FramedLowering : CoroutineLowering {
public:
  FramedLowering(func::FuncOp function, RuntimeBuilder &builder,
                 Payloads &payloads)
      : CoroutineLowering(function, builder, payloads, "task") {}

  void run(const TaskPlan &plan, StringRef name) {
    auto begin = *function.getOps<async::CoroBeginOp>().begin();
    frame = begin;
    builder.moveTo(begin);
    bool returnsToken =
        isa<async::TokenType>(function.getResultTypes().front());
    int64_t flags = (returnsToken ? TenureTaskReturnsToken : 0) |
                    (plan.neverBlocks ? TenureTaskNeverBlocks : 0) |
                    (plan.lendsFrame ? TenureTaskLendsFrame : 0);
    Type i64 = builder.getI64Type();
    std::string place = builder.describeLocation();
    task = builder.call(
        "tenureCreateTask",
        {LLVM::CoroSizeOp::create(builder, i64),
         LLVM::CoroAlignOp::create(builder, i64), builder.getI64(flags),
         builder.getString(place.empty() ? name.str()
                                         : (name + " at " + place).str())});
    Value memory = LLVM::LoadOp::create(
        builder, builder.pointer, builder.getOffset(task, TenureFrameOffset));
    frame = LLVM::CoroBeginOp::create(builder, builder.pointer, begin.getId(),
                                      memory);
    builder.replace(begin, frame);

    lowerOutcomes(task);
    SmallVector<Operation *> ops(
        llvm::make_pointer_range(function.getBody().getOps()));
    for (Operation *op : ops)
      lower(op);
    prepareFrame(function, task, builder, payloads);
  }

private:
  void complete(Value result, bool /*fails*/) override {
    // Ending the task completes its token.
    if (isa<async::ValueType>(result.getType()))
      builder.call("tenureCompleteResult", result);
  }

  /// The first dependency that the task would have to wait for, or fail with.
  Value getFirstObstacle() {
    Value obstacle = builder.getImmediate();
    auto count = function->getAttrOfType<IntegerAttr>(dependenciesAttrName);
    for (Value dependency : llvm::reverse(
             function.getArguments().take_front(count ? count.getInt() : 0)))
      obstacle = LLVM::SelectOp::create(
          builder, builder.pointer,
          builder.call("tenure.has_succeeded", dependency), obstacle,
          dependency);
    return obstacle;
  }

  void lower(Operation *op) {
    builder.moveTo(op);
    if (isa<async::RuntimeCreateOp>(op) && isResult(op->getResult(0))) {
      auto value = dyn_cast<async::ValueType>(op->getResult(0).getType());
      builder.replace(
          op, value
                  ? builder.call("tenureCreateResult",
                                 {task, payloads.getSize(value.getValueType())})
                  : task);
    } else if (isa<async::RuntimeResumeOp>(op)) {
      builder.setInsertionPoint(
          op->getBlock()->getTerminator()->getOperand(0).getDefiningOp());
      Value obstacle = getFirstObstacle();
      builder.setInsertionPoint(op);
      builder.call("tenureStartTask", {task, frame, obstacle});
      op->erase();
    } else if (auto await = dyn_cast<async::RuntimeAwaitAndResumeOp>(op)) {
      lowerAwait(await);
    } else if (isa<async::CoroFreeOp>(op)) {
      builder.call("tenureEndTask", {task, frame});
      op->erase();
    }
  }

  /// Suspends only if the handle is not ready.
  void lowerAwait(async::RuntimeAwaitAndResumeOp await) {
    Value awaited = await.getOperand();
    Block *block = await->getBlock();
    auto suspend = cast<async::CoroSuspendOp>(block->getTerminator());
    builder.call("tenureSuspendTask", {task, frame, awaited});
    await.erase();
    Block *slow = block->splitBlock(suspend.getState().getDefiningOp());
    builder.setInsertionPointToEnd(block);
    cf::CondBranchOp::create(builder, builder.call("tenure.is_ready", awaited),
                             suspend.getResumeDest(), slow);
  }

  Value task, frame;
};

class FramelessLowering : CoroutineLowering {
public:
  FramelessLowering(func::FuncOp function, RuntimeBuilder &builder,
                    Payloads &payloads)
      : CoroutineLowering(function, builder, payloads, "inline") {}

  /// If the function can suspend, its arguments must be ready when it is
  /// called.
  void run() {
    builder.moveTo(&function.front().front());
    failure = builder.createSlots();
    LLVM::StoreOp::create(builder, builder.getImmediate(), failure);
    SmallVector<Value> results(exit->getOperands());
    for (Value result : results)
      slots[result] = builder.createSlots();

    for (Operation &op :
         llvm::make_early_inc_range(function.getBody().getOps()))
      lower(&op);
    lowerOutcomes(failure);
    builder.moveTo(exit);
    for (OpOperand &result : exit->getOpOperands())
      result.set(load(slots[result.get()]));

    IRRewriter rewriter(function.getContext());
    (void)eraseUnreachableBlocks(rewriter, function.getBody());
    for (Value result : results)
      result.getDefiningOp()->erase();
    eraseAll<async::CoroSaveOp>();
    eraseAll<async::CoroBeginOp>();
    eraseAll<async::CoroIdOp>();
  }

private:
  template <typename OpType>
  void eraseAll() {
    for (OpType op : llvm::make_early_inc_range(function.getOps<OpType>()))
      op.erase();
  }

  Value load(Value slot) {
    return LLVM::LoadOp::create(builder, builder.pointer, slot);
  }

  void complete(Value result, bool fails) override {
    if (!fails && isa<async::ValueType>(result.getType()))
      return;
    // A failed handle is never read, so it serves for any type.
    Value handle = fails ? load(failure) : builder.getImmediate();
    if (fails)
      builder.call("tenure.add_ref", {handle, builder.getI64(1)});
    LLVM::StoreOp::create(builder, handle, slots[result]);
  }

  void lower(Operation *op) {
    builder.moveTo(op);
    if (auto store = dyn_cast<async::RuntimeStoreOp>(op);
        store && isResult(store.getStorage())) {
      LLVM::StoreOp::create(builder, payloads.createReady(store.getValue()),
                            slots[store.getStorage()]);
    } else if (auto await = dyn_cast<async::RuntimeAwaitAndResumeOp>(op)) {
      if (!llvm::is_contained(function.getArguments(), await.getOperand()))
        async::RuntimeAwaitOp::create(builder, await.getOperand());
    } else if (auto suspend = dyn_cast<async::CoroSuspendOp>(op)) {
      cf::BranchOp::create(builder, suspend.getResumeDest());
    } else if (isa<async::CoroFreeOp>(op)) {
      builder.call("tenure.drop_ref", {load(failure), builder.getI64(1)});
    } else if (!isa<async::RuntimeResumeOp, async::CoroEndOp>(op)) {
      return;
    }
    op->erase();
  }

  Value failure;
  DenseMap<Value, Value> slots;
};

/// Builds the body of a function that chooses how to run a task.
class Dispatcher {
public:
  Dispatcher(func::FuncOp function, RuntimeBuilder &builder)
      : function(function), builder(builder) {}

  void build(const TaskPlan &plan, func::FuncOp frameless,
             func::FuncOp framed) {
    builder.setLoc(function.getLoc());
    Block *entry = function.addEntryBlock();
    Block *runInline = createCall(frameless), *queue = createCall(framed);
    auto require = [&](Value condition, Block *otherwise) {
      Block *current = builder.getBlock(),
            *next = builder.createBlock(runInline);
      builder.setInsertionPointToEnd(current);
      cf::CondBranchOp::create(builder, condition, next, otherwise);
      builder.setInsertionPointToEnd(next);
    };

    builder.setInsertionPointToEnd(entry);
    Type i8 = builder.getI8Type();
    Value tracing =
        LLVM::LoadOp::create(builder, i8, builder.getAddress("tenureTracing"));
    require(LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, tracing,
                                 LLVM::ConstantOp::create(builder, i8, 0)),
            queue);
    for (Value argument : function.getArguments())
      if (isAsyncHandle(argument.getType()))
        require(builder.call("tenure.has_succeeded", argument), queue);

    Value extent = arith::ConstantIndexOp::create(builder, 0);
    // The plan speaks of the arguments of the function's former body.
    auto getArgument = [&](Value former) -> Value {
      return function.getArgument(cast<BlockArgument>(former).getArgNumber());
    };
    for (const LinearForm &form : plan.extents)
      extent = arith::MaxSIOp::create(builder, extent,
                                      form.evaluate(builder, getArgument));
    auto compare = [&](arith::CmpIPredicate predicate, int64_t limit) {
      return builder.createOrFold<arith::CmpIOp>(
          predicate, extent, arith::ConstantIndexOp::create(builder, limit));
    };
    if (plan.alwaysUpTo)
      require(compare(arith::CmpIPredicate::sgt, *plan.alwaysUpTo), runInline);
    require(compare(arith::CmpIPredicate::sle, *plan.whenBusyUpTo), queue);
    cf::CondBranchOp::create(builder,
                             builder.call("tenureShouldRunInline",
                                          builder.getI64(plan.busyQueueLength)),
                             runInline, queue);
  }

private:
  Block *createCall(func::FuncOp callee) {
    Block *block = builder.createBlock(&function.getBody(), function.end());
    auto call = func::CallOp::create(builder, callee, function.getArguments());
    func::ReturnOp::create(builder, call.getResults());
    return block;
  }

  func::FuncOp function;
  RuntimeBuilder &builder;
};
} // namespace

static func::FuncOp declareVersion(func::FuncOp function, StringRef suffix,
                                   RuntimeBuilder &builder) {
  auto version = func::FuncOp::create(function.getLoc(),
                                      (function.getName() + suffix).str(),
                                      function.getFunctionType());
  for (StringRef name :
       {StringRef("passthrough"), StringRef(dependenciesAttrName)})
    if (Attribute attribute = function->getAttr(name))
      version->setAttr(name, attribute);
  makeInternal(version);
  builder.symbols.insert(version, std::next(function->getIterator()));
  return version;
}

void lowerCoroutines(ModuleOp module, RuntimeBuilder &builder,
                     Payloads &payloads) {
  SmallVector<func::FuncOp> frameless;
  // The versions that a frameless function may call without any test.
  DenseMap<StringAttr, func::FuncOp> shortcuts;
  auto plans = planTasks(module);
  for (auto &[function, plan] : plans) {
    // Whichever version keeps the coroutine ops gets the mark back.
    setPresplit(function, false);
    if (isSpawned(function))
      makeInternal(function);
    builder.coroutines.insert(function.getNameAttr());
    if (function.getOps<async::CoroSuspendOp>().empty()) {
      FramelessLowering(function, builder, payloads).run();
      continue;
    }
    func::FuncOp framed = function;
    if (plan.mayRunInline()) {
      framed = declareVersion(function, ".queued", builder);
      func::FuncOp direct = declareVersion(function, ".inline", builder);
      IRMapping mapping;
      function.getBody().cloneInto(&direct.getBody(), mapping);
      framed.getBody().takeBody(function.getBody());
      Dispatcher(function, builder).build(plan, direct, framed);
      FramelessLowering(direct, builder, payloads).run();
      frameless.push_back(direct);

      if (!isSpawned(function) && plan.extents.empty() &&
          llvm::none_of(function.getArgumentTypes(), isAsyncHandle))
        shortcuts[function.getNameAttr()] = direct;
    }
    if (plan.mayRunInline() || plan.isOneOfMany)
      builder.rare.insert(framed.getNameAttr());
    FramedLowering(framed, builder, payloads).run(plan, function.getName());
  }

  for (func::FuncOp function : frameless)
    function.walk([&](func::CallOp call) {
      if (func::FuncOp direct =
              shortcuts.lookup(call.getCalleeAttr().getAttr()))
        call.setCallee(direct.getName());
    });
  for (auto function : module.getOps<func::FuncOp>()) {
    function->removeAttr(coroutineAttrName);
    function->removeAttr(dependenciesAttrName);
  }
}

} // namespace tenure
