#include "tenure/Async/Passes.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenure {
#define GEN_PASS_DEF_REFCOUNTPASS
#include "tenure/Async/Passes.h.inc"

namespace {
struct RefCountPass : impl::RefCountPassBase<RefCountPass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
} // namespace tenure
