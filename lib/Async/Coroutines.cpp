#include "Async/Coroutines.h"

#include "Dialect/Marks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tenure {

void setPresplit(Operation *function, bool presplit) {
  Builder builder(function);
  Attribute mark = builder.getStringAttr("presplitcoroutine");
  SmallVector<Attribute> attributes;
  if (auto existing = function->getAttrOfType<ArrayAttr>("passthrough"))
    llvm::append_range(attributes, existing);
  llvm::erase(attributes, mark);
  if (presplit)
    attributes.push_back(mark);
  if (attributes.empty())
    function->removeAttr("passthrough");
  else
    function->setAttr("passthrough", builder.getArrayAttr(attributes));
}

/// Asks whether `await`'s operand has failed, with `purpose` attached.
static Value createErrorTest(OpBuilder &builder, Operation *await,
                             StringRef purpose) {
  auto test = async::RuntimeIsErrorOp::create(
      builder, await->getLoc(), builder.getI1Type(), await->getOperand(0));
  test->setAttr(purpose, builder.getUnitAttr());
  return test;
}

static void replaceWithPayload(OpBuilder &builder, Operation *await) {
  if (await->getNumResults() != 0 && !await->use_empty())
    await->replaceAllUsesWith(async::RuntimeLoadOp::create(
        builder, await->getLoc(), await->getResult(0).getType(),
        await->getOperand(0)));
  await->erase();
}

static void lowerBlockingAwait(Operation *await) {
  ImplicitLocOpBuilder builder(await->getLoc(), await);
  async::RuntimeAwaitOp::create(builder, await->getOperand(0));
  Value failed = createErrorTest(builder, await, fatalAttrName);
  Value succeeded = arith::XOrIOp::create(
      builder, failed, arith::ConstantIntOp::create(builder, 1, 1));
  cf::AssertOp::create(builder, succeeded, "awaited a task that failed");
  replaceWithPayload(builder, await);
}

namespace {
/// Gives a function the shape described in Coroutines.h. Its body still ends in
/// async.yield or async.return.
class CoroutineBuilder {
public:
  explicit CoroutineBuilder(func::FuncOp function)
      : function(function), builder(function.getLoc(), function.getContext()) {}

  void build() {
    function->setAttr(coroutineAttrName, builder.getUnitAttr());
    setPresplit(function, true);
    SmallVector<Operation *> exitPoints, returns;
    for (Operation &op : function.getOps()) {
      if (isExitPoint(&op))
        exitPoints.push_back(&op);
      else if (isa<async::YieldOp, async::ReturnOp>(op))
        returns.push_back(&op);
    }

    Operation *first = &function.front().front();
    builder.setInsertionPoint(first);
    id = async::CoroIdOp::create(builder);
    handle = async::CoroBeginOp::create(builder, id);
    for (Type type : function.getResultTypes())
      results.push_back(async::RuntimeCreateOp::create(builder, type));
    Block *body = &function.front();
    suspendBlock = builder.createBlock(&function.getBody(), function.end());
    async::CoroEndOp::create(builder, handle);
    func::ReturnOp::create(builder, results);

    if (isSpawned(function)) {
      Block *entry = std::exchange(body, body->splitBlock(first));
      builder.setInsertionPointToEnd(entry);
      suspend(nullptr, body);
    }
    for (Operation *op : returns)
      lowerReturn(op);
    // Last first, so that no op is moved to a new block twice.
    for (Operation *op : llvm::reverse(exitPoints))
      lowerExitPoint(op);
  }

private:
  Block *getExit(Block *&block, bool fails) {
    if (block)
      return block;
    OpBuilder::InsertionGuard guard(builder);
    Location location = function.getLoc();
    block = builder.createBlock(suspendBlock);
    if (fails)
      for (Value result : llvm::reverse(results))
        async::RuntimeSetErrorOp::create(builder, location, result);
    async::CoroFreeOp::create(builder, location, id, handle);
    cf::BranchOp::create(builder, location, suspendBlock);
    return block;
  }

  /// Suspends until `awaited` is ready, or without it until a thread is free.
  void suspend(Value awaited, Block *resumed) {
    Value state = async::CoroSaveOp::create(builder, handle);
    if (awaited)
      async::RuntimeAwaitAndResumeOp::create(builder, awaited, handle);
    else
      async::RuntimeResumeOp::create(builder, handle);
    async::CoroSuspendOp::create(builder, state, suspendBlock, resumed,
                                 getExit(destroyBlock, /*fails=*/true));
  }

  void lowerReturn(Operation *op) {
    builder.setInsertionPoint(op);
    builder.setLoc(op->getLoc());
    // All payloads are in place before anybody can see that one is.
    for (auto [payload, value] :
         llvm::zip_equal(op->getOperands(),
                         ArrayRef(results).take_back(op->getNumOperands())))
      async::RuntimeStoreOp::create(builder, payload, value);
    for (Value result : llvm::reverse(results))
      async::RuntimeSetAvailableOp::create(builder, result);
    cf::BranchOp::create(builder, getExit(cleanupBlock, /*fails=*/false));
    op->erase();
  }

  void lowerExitPoint(Operation *op) {
    builder.setLoc(op->getLoc());
    Block *before = op->getBlock(), *after = before->splitBlock(op);
    Block *failed = getExit(failedBlock, /*fails=*/true);
    if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
      builder.setInsertionPointToEnd(before);
      cf::CondBranchOp::create(builder, assertion.getArg(), after, failed)
          ->setAttr(assertAttrName, assertion.getMsgAttr());
      return op->erase();
    }
    Block *resumed = builder.createBlock(after);
    cf::CondBranchOp::create(builder,
                             createErrorTest(builder, op, propagatesAttrName),
                             failed, after);
    builder.setInsertionPointToEnd(before);
    suspend(op->getOperand(0), resumed);
    builder.setInsertionPoint(op);
    replaceWithPayload(builder, op);
  }

  func::FuncOp function;
  ImplicitLocOpBuilder builder;
  Value id, handle;
  SmallVector<Value> results;
  Block *suspendBlock = nullptr, *cleanupBlock = nullptr,
        *failedBlock = nullptr, *destroyBlock = nullptr;
};

class CoroutineLowering {
public:
  explicit CoroutineLowering(MLIRContext *context) : flattener(context) {}

  void lower(async::FuncOp op) {
    OpBuilder builder(op);
    auto function = func::FuncOp::create(builder, op.getLoc(), op.getName(),
                                         op.getFunctionType());
    function->setAttrs(op->getAttrDictionary());
    function.getBody().takeBody(op.getBody());
    op.erase();
    if (!function.isExternal())
      coroutines.push_back(function);
  }

  /// The tasks nested in `op` must have been outlined.
  void outline(async::ExecuteOp op) {
    SmallVector<Value> arguments(op->getOperands());
    int64_t dependencies = arguments.size();
    SetVector<Value> captures;
    getUsedValuesDefinedAbove(op.getBodyRegion(), captures);
    for (Value capture : captures)
      if (!matchPattern(capture, m_Constant()) &&
          !llvm::is_contained(op->getOperands(), capture))
        arguments.push_back(capture);

    func::FuncOp function = declareTask(op, ValueRange(arguments).getTypes());
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    function->setAttr(dependenciesAttrName,
                      builder.getI64IntegerAttr(dependencies));
    op->replaceAllUsesWith(func::CallOp::create(builder, function, arguments));

    Block *entry = function.addEntryBlock(), *body = op.getBody();
    builder.setInsertionPointToStart(entry);
    IRMapping mapping;
    mapping.map(arguments, entry->getArguments());
    auto payload = body->args_begin();
    for (Value dependency : entry->getArguments().take_front(dependencies)) {
      auto await = async::AwaitOp::create(builder, dependency);
      if (await->getNumResults() != 0)
        (payload++)->replaceAllUsesWith(await->getResult(0));
    }
    for (Value capture : captures)
      if (!mapping.contains(capture))
        builder.clone(*capture.getDefiningOp(), mapping);
    body->walk([&](Operation *nested) {
      for (OpOperand &operand : nested->getOpOperands())
        if (Value inner = mapping.lookupOrNull(operand.get()))
          operand.set(inner);
    });
    entry->getOperations().splice(entry->end(), body->getOperations());
    op.erase();
    coroutines.push_back(function);
  }

  void buildCoroutines() {
    for (func::FuncOp function : coroutines) {
      flattener.flatten(function);
      CoroutineBuilder(function).build();
      function.walk([](Operation *op) {
        if (isExitPoint(op))
          op->emitWarning("a failure here ends the program, not the task: '")
              << op->getParentOp()->getName()
              << "' or an op around it cannot be lowered to branches";
      });
    }
  }

private:
  func::FuncOp declareTask(async::ExecuteOp op, TypeRange arguments) {
    Operation *scope = SymbolTable::getNearestSymbolTable(op);
    auto parent = op->getParentOfType<FunctionOpInterface>();
    StringRef owner = parent ? parent.getName() : "async";
    auto function = func::FuncOp::create(
        op.getLoc(), (owner + ".task" + Twine(taskCounts[owner]++)).str(),
        FunctionType::get(op.getContext(), arguments, op->getResultTypes()));
    function.setPrivate();
    symbolTables.getSymbolTable(scope).insert(function);
    return function;
  }

  Flattener flattener;
  SymbolTableCollection symbolTables;
  DenseMap<StringRef, unsigned> taskCounts;
  SmallVector<func::FuncOp> coroutines;
};
} // namespace

/// Lowers an op that means the same inside and outside tasks.
static void lowerSimpleOp(Operation *op) {
  IRRewriter rewriter(op);
  if (auto call = dyn_cast<async::CallOp>(op))
    rewriter.replaceOpWithNewOp<func::CallOp>(
        op, call.getCallee(), op->getResultTypes(), op->getOperands());
  else if (isa<async::CreateGroupOp>(op))
    rewriter.replaceOpWithNewOp<async::RuntimeCreateGroupOp>(
        op, op->getResultTypes(), op->getOperands());
  else
    rewriter.replaceOpWithNewOp<async::RuntimeAddToGroupOp>(
        op, op->getResultTypes(), op->getOperands());
}

bool lowerToCoroutines(ModuleOp module) {
  SmallVector<async::FuncOp> functions;
  SmallVector<async::ExecuteOp> tasks;
  bool changed = false;
  module.walk([&](Operation *op) {
    if (auto function = dyn_cast<async::FuncOp>(op))
      functions.push_back(function);
    else if (auto task = dyn_cast<async::ExecuteOp>(op))
      tasks.push_back(task);
    else if (isa<async::CallOp, async::CreateGroupOp, async::AddToGroupOp>(op))
      lowerSimpleOp(op);
    else if (!isa<async::AwaitOp, async::AwaitAllOp>(op))
      return;
    changed = true;
  });
  if (!changed)
    return false;

  CoroutineLowering lowering(module.getContext());
  for (async::FuncOp function : functions)
    lowering.lower(function);
  for (async::ExecuteOp task : tasks)
    lowering.outline(task);
  lowering.buildCoroutines();
  module.walk([](Operation *op) {
    if (isa<async::AwaitOp, async::AwaitAllOp>(op))
      lowerBlockingAwait(op);
  });
  return true;
}

} // namespace tenure
