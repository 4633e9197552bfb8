#include "tenure/Async/Passes.h"

#include "Async/Coroutines.h"
#include "Async/Lowering.h"
#include "Async/RefCount.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_ESTIMATETASKSPASS
#define GEN_PASS_DEF_PROPAGATEFAILURESPASS
#define GEN_PASS_DEF_ASYNCTOCOROPASS
#define GEN_PASS_DEF_REFCOUNTPASS
#define GEN_PASS_DEF_ASYNCTOLLVMPASS
#include "tenure/Async/Passes.h.inc"

namespace {
struct EstimateTasksPass : impl::EstimateTasksPassBase<EstimateTasksPass> {
  void runOnOperation() override { estimateTasks(getOperation()); }
};

struct PropagateFailuresPass
    : impl::PropagateFailuresPassBase<PropagateFailuresPass> {
  void runOnOperation() override {
    if (failed(copyFailingHelpers(getOperation())))
      signalPassFailure();
  }
};

struct AsyncToCoroPass : impl::AsyncToCoroPassBase<AsyncToCoroPass> {
  void runOnOperation() override { lowerToCoroutines(getOperation()); }
};

struct RefCountPass : impl::RefCountPassBase<RefCountPass> {
  using Base::Base;

  void runOnOperation() override {
    lowerToCoroutines(getOperation());
    ArrayRef<RefCountPolicy> asked;
    if (mode == RefCountMode::Policy)
      asked = policies;
    if (failed(countReferences(getOperation(), asked)))
      signalPassFailure();
  }

  SmallVector<RefCountPolicy> policies;
};

struct AsyncToLLVMPass : impl::AsyncToLLVMPassBase<AsyncToLLVMPass> {
  void runOnOperation() override {
    ModuleOp top = getOperation();
    if (lowerToCoroutines(top) && failed(countReferences(top, {})))
      return signalPassFailure();
    top.walk([&](ModuleOp module) {
      if (failed(lowerToRuntime(module)))
        signalPassFailure();
    });
  }
};
} // namespace

std::unique_ptr<Pass>
createPolicyRefCountPass(ArrayRef<RefCountPolicy> policies) {
  auto pass =
      std::make_unique<RefCountPass>(RefCountPassOptions{RefCountMode::Policy});
  pass->policies.assign(policies);
  return pass;
}

} // namespace tenure
