#include "tenure/Async/Passes.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenure {
#define GEN_PASS_DEF_ASYNCTOLLVMPASS
#include "tenure/Async/Passes.h.inc"

namespace {
struct AsyncToLLVMPass : impl::AsyncToLLVMPassBase<AsyncToLLVMPass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
} // namespace tenure
