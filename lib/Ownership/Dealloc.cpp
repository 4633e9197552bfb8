#include "tenure/Ownership/Passes.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenure {
#define GEN_PASS_DEF_DEALLOCPASS
#include "tenure/Ownership/Passes.h.inc"

namespace {
struct DeallocPass : impl::DeallocPassBase<DeallocPass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
} // namespace tenure
