#include "tenure/Driver/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_FASTMATHPASS
#include "tenure/Driver/Passes.h.inc"

namespace {
struct FastMathPass : impl::FastMathPassBase<FastMathPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }

  void runOnOperation() override {
    using Flags = arith::FastMathFlags;
    getOperation()->walk([](arith::ArithFastMathInterface op) {
      // On a conversion, `contract` would allow dropping a rounding.
      if (isa<arith::ExtFOp, arith::TruncFOp>(op))
        return;
      Flags flags = Flags::contract | Flags::reassoc | Flags::nsz | Flags::arcp;
      if (arith::FastMathFlagsAttr existing = op.getFastMathFlagsAttr())
        flags = flags | existing.getValue();
      op->setAttr(op.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(op.getContext(), flags));
    });
  }
};
} // namespace
} // namespace tenure
