#include "tenure/Async/Passes.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenure {
#define GEN_PASS_DEF_ASYNCTOCOROPASS
#include "tenure/Async/Passes.h.inc"

namespace {
struct AsyncToCoroPass : impl::AsyncToCoroPassBase<AsyncToCoroPass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
} // namespace tenure
