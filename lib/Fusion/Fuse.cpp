#include "tenure/Fusion/Passes.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenure {
#define GEN_PASS_DEF_FUSEPASS
#include "tenure/Fusion/Passes.h.inc"

namespace {
struct FusePass : impl::FusePassBase<FusePass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
} // namespace tenure
