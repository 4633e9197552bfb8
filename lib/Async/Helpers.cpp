// An ordinary function cannot end early, so a failure in one ends the program.
// Tasks therefore call an async.func copy of each function that can fail, and
// await it at once. Such a call runs on the caller's thread, like the original.

#include "Async/Coroutines.h"
#include "Dialect/Marks.h"

#include "Report/Report.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace tenure {

/// The task or function whose thread of control runs `op`.
static Operation *getRunner(Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isa<async::ExecuteOp, FunctionOpInterface>(op));
  return op;
}

SmallVector<Value> createAwaitedCall(ImplicitLocOpBuilder &builder,
                                     async::FuncOp callee,
                                     ValueRange arguments) {
  SmallVector<Value> payloads;
  for (Value handle :
       async::CallOp::create(builder, callee, arguments).getResults())
    llvm::append_range(payloads,
                       async::AwaitOp::create(builder, handle)->getResults());
  return payloads;
}

/// Moves the body of `function` into a scope for its stack buffers, which an
/// async.func is not.
static void addAllocationScope(func::FuncOp function) {
  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  Region body;
  body.takeBody(function.getBody());
  builder.setInsertionPointToEnd(function.addEntryBlock());
  for (auto [old, argument] :
       llvm::zip(body.getArguments(), function.getArguments()))
    old.replaceAllUsesWith(argument);
  body.front().eraseArguments(0, body.getNumArguments());

  auto scope =
      memref::AllocaScopeOp::create(builder, function.getResultTypes());
  func::ReturnOp::create(builder, scope.getResults());
  builder.createBlock(&scope.getBodyRegion());
  auto inner = scf::ExecuteRegionOp::create(builder, function.getResultTypes());
  memref::AllocaScopeReturnOp::create(builder, inner.getResults());
  inner.getRegion().takeBody(body);
  for (auto exit :
       llvm::make_early_inc_range(inner.getRegion().getOps<func::ReturnOp>()))
    IRRewriter(exit).replaceOpWithNewOp<scf::YieldOp>(exit, exit.getOperands());
}

/// The arguments of an async.func are not affine symbols.
static LogicalResult lowerAffineOps(func::FuncOp function) {
  using namespace affine;
  ConversionTarget target(*function.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalDialect<AffineDialect>();
  target.addLegalOp<AffineLinearizeIndexOp, AffineDelinearizeIndexOp>();
  RewritePatternSet patterns(function.getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  return applyPartialConversion(function, target, std::move(patterns));
}

namespace {
class HelperCopier {
public:
  explicit HelperCopier(ModuleOp module) : module(module), symbols(module) {}

  LogicalResult run() {
    findFailingFunctions();
    collectCalls(module);
    while (!calls.empty()) {
      func::CallOp call = calls.pop_back_val();
      async::FuncOp &copy = copies[getCallee(call)];
      if (!copy)
        copy = createCopy(getCallee(call));
      if (!copy)
        return failure();
      ImplicitLocOpBuilder builder(call.getLoc(), call);
      call->replaceAllUsesWith(
          createAwaitedCall(builder, copy, call.getOperands()));
      call.erase();
    }
    return success();
  }

private:
  func::FuncOp getCallee(func::CallOp call) const {
    if (call->getParentOfType<ModuleOp>() != module)
      return nullptr;
    return symbols.lookup<func::FuncOp>(call.getCallee());
  }

  /// Adds to `functions` whatever calls one of them.
  void addCallers(SetVector<Operation *> &functions) {
    for (size_t next = 0; next < functions.size(); ++next)
      functions.insert_range(callers.lookup(functions[next]));
  }

  void findFailingFunctions() {
    SmallVector<Operation *> awaiting;
    bool handlesMayFail = false;
    module.walk([&](Operation *op) {
      if (auto call = dyn_cast<func::CallOp>(op))
        callers[getCallee(call)].push_back(getRunner(op));
      else if (isa<cf::AssertOp>(op))
        failing.insert(getRunner(op));
      else if (isExitPoint(op))
        awaiting.push_back(getRunner(op));
      // The host may fail or cancel a handle that it sees.
      auto function = dyn_cast<FunctionOpInterface>(op);
      if (function && (function.isExternal() || !function.isPrivate()))
        handlesMayFail |=
            llvm::any_of(function.getArgumentTypes(), isAsyncHandle) ||
            llvm::any_of(function.getResultTypes(), isAsyncHandle);
      handlesMayFail |= isa<async::RuntimeSetErrorOp>(op);
    });
    callers.erase(nullptr);
    addCallers(failing);
    if (handlesMayFail || llvm::any_of(failing, isTask)) {
      failing.insert_range(awaiting);
      addCallers(failing);
    }
  }

  static bool isTask(Operation *runner) {
    return isa_and_present<async::ExecuteOp, async::FuncOp>(runner);
  }

  void collectCalls(Operation *root) {
    root->walk([&](func::CallOp call) {
      func::FuncOp callee = getCallee(call);
      if (callee && failing.contains(callee) && isTask(getRunner(call)) &&
          callee.getOps<async::CoroIdOp>().empty())
        calls.push_back(call);
    });
  }

  async::FuncOp createCopy(func::FuncOp original) {
    OwningOpRef<func::FuncOp> clone = original.clone();
    if (failed(lowerAffineOps(*clone)))
      return nullptr;
    if (clone->walk([](memref::AllocaOp) { return WalkResult::interrupt(); })
            .wasInterrupted())
      addAllocationScope(*clone);

    OpBuilder builder(module.getContext());
    SmallVector<Type> results;
    for (Type type : original.getResultTypes())
      results.push_back(async::ValueType::get(type));
    if (results.empty())
      results.push_back(builder.getType<async::TokenType>());
    auto copy = async::FuncOp::create(
        builder, original.getLoc(), (original.getName() + ".in_task").str(),
        builder.getFunctionType(original.getArgumentTypes(), results));
    copy.setPrivate();
    if (Attribute settled = original->getAttr(settledAttrName))
      copy->setAttr(settledAttrName, settled);
    copy.getBody().takeBody(clone->getBody());
    for (auto exit : llvm::make_early_inc_range(copy.getOps<func::ReturnOp>()))
      IRRewriter(exit).replaceOpWithNewOp<async::ReturnOp>(exit,
                                                           exit.getOperands());
    symbols.insert(copy, std::next(original->getIterator()));
    collectCalls(copy);
    reportDone(Stage::Async, original.getLoc(), "fail-task",
               "a failure in this function fails the task that calls it");
    return copy;
  }

  ModuleOp module;
  SymbolTable symbols;
  DenseMap<Operation *, SmallVector<Operation *>> callers;
  /// Functions and tasks in which an assertion or an await may fail.
  SetVector<Operation *> failing;
  SmallVector<func::CallOp> calls;
  DenseMap<Operation *, async::FuncOp> copies;
};
} // namespace

LogicalResult copyFailingHelpers(ModuleOp module) {
  return HelperCopier(module).run();
}

} // namespace tenure
