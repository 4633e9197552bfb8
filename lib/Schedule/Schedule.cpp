#include "tenure/Schedule/Passes.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenure {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "tenure/Schedule/Passes.h.inc"

namespace {
struct SchedulePass : impl::SchedulePassBase<SchedulePass> {
  using Base::Base;
  void runOnOperation() override {}
};
} // namespace
} // namespace tenure
