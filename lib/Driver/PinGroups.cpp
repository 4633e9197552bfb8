#include "tenure/Driver/Passes.h"

#include "mlir/Dialect/Async/IR/Async.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_PINGROUPSPASS
#include "tenure/Driver/Passes.h.inc"

namespace {
struct PinGroupsPass : impl::PinGroupsPassBase<PinGroupsPass> {
  void runOnOperation() override {
    getOperation()->walk([](async::CreateGroupOp op) {
      IRRewriter(op).replaceOpWithNewOp<async::RuntimeCreateGroupOp>(
          op, op.getType(), op.getSize());
    });
  }
};
} // namespace
} // namespace tenure
