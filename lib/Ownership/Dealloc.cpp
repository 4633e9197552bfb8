#include "tenure/Ownership/Passes.h"

#include "Analysis/Completion.h"
#include "Dialect/Marks.h"
#include "Ownership/Boundary.h"
#include "Ownership/Emission.h"
#include "Ownership/Normalize.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "tenure/Dialect/Tenure.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_DEALLOCPASS
#include "tenure/Ownership/Passes.h.inc"

/// Warns of each place where a buffer of ours gets out of sight.
static void warnOfEscapes(const FunctionPlan &plan) {
  SetVector<Operation *> escapes;
  for (auto [id, root] : llvm::enumerate(plan.flow.roots)) {
    bool mayBeOurs = plan.getOwnership(id).mayOwn() ||
                     (root.kind == Root::Kind::Parameter &&
                      !plan.function.callee->calls.empty());
    auto isWritten = [&](Exit exit) {
      return exit.isFree() && !plan.flow.frees[exit.site].isEscape;
    };
    ArrayRef<Exit> exits = plan.lifetimes[id].exits;
    if (!mayBeOurs || plan.function.isSettled || llvm::any_of(exits, isWritten))
      continue;
    for (Exit exit : exits)
      if (exit.isFree())
        escapes.insert(plan.flow.frees[exit.site].op);
  }
  for (Operation *op : escapes)
    emitWarning(op->getLoc())
        << "a buffer is never freed: its uses cannot be followed beyond this '"
        << op->getName() << "'";
}

/// Whether the way that `callee` is called is not to be seen from its code.
static bool hasPrivateConvention(const Callee &callee, const Sharing &sharing) {
  FunctionType type = callee.indirectType;
  return !sharing.getConvention(callee).isPlain() ||
         (type && (llvm::any_of(type.getInputs(), carriesBuffer) ||
                   llvm::any_of(type.getResults(), carriesBuffer)));
}

/// Lowering turns such a function into a task, which would get other frees.
static bool failsItsCaller(const Function &function) {
  return llvm::any_of(function.failurePoints,
                      [](Operation *op) { return !getEnclosingTask(op); });
}

/// A function that passes buffers to or from a marked one is marked too.
static void markWithPartners(const Program &program,
                             SetVector<const Function *> &marked) {
  DenseMap<const Function *, SmallVector<const Callee *>> calleesOf;
  auto passesBuffers = [](Callee::Call call) {
    return llvm::any_of(call.op->getOperandTypes(), carriesBuffer) ||
           llvm::any_of(call.op->getResultTypes(), carriesBuffer);
  };
  for (const Callee &callee : program.callees)
    for (Callee::Call call :
         llvm::make_filter_range(callee.calls, passesBuffers))
      calleesOf[call.caller].push_back(&callee);
  for (size_t next = 0; next < marked.size(); ++next) {
    const Function &function = *marked[next];
    function.op->setDiscardableAttr(settledAttrName,
                                    UnitAttr::get(function.op->getContext()));
    for (Callee::Call call :
         llvm::make_filter_range(function.callee->calls, passesBuffers))
      marked.insert(call.caller);
    for (const Callee *callee : calleesOf.lookup(&function))
      marked.insert_range(callee->functions);
  }
}

namespace {
struct DeallocPass : impl::DeallocPassBase<DeallocPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *module = getOperation();
    BufferBuilder builder(module->getLoc(), normalizeForOwnership(module));
    Program program(module);
    Allocators allocators;
    Plans plans = planProgram(program, allocators);
    Sharing sharing(program, plans);

    SetVector<const Function *> marked;
    for (const Callee &callee : program.callees) {
      widenSignatures(callee, sharing.getConvention(callee));
      if (hasPrivateConvention(callee, sharing))
        marked.insert_range(callee.functions);
    }
    Widener widener;
    for (std::unique_ptr<FunctionPlan> &plan : plans) {
      if (!plan)
        continue;
      warnOfEscapes(*plan);
      Emission emission{program, sharing, allocators, *plan, widener, builder};
      emission.widenCalls();
      emitHolds(emission);
      emitFrees(emission);
      if (emission.needsMark || failsItsCaller(plan->function))
        marked.insert(&plan->function);
      if (emission.hasFailed)
        signalPassFailure();
      plan.reset();
    }
    markWithPartners(program, marked);
    program.keepNeededWrappers();
    widener.finish();
    widenFunctionValues(module, program, sharing);
  }
};
} // namespace
} // namespace tenure
