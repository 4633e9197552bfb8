#include "tenure/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_LOWERCOPIESPASS
#include "tenure/Codegen/Passes.h.inc"

static bool isContiguous(MemRefType type) {
  return type.getLayout().isIdentity() ||
         (type.hasStaticShape() && type.getNumElements() > 0 &&
          memref::isStaticShapeAndContiguousRowMajor(type));
}

static void lowerCopy(memref::CopyOp copy) {
  auto from = dyn_cast<MemRefType>(copy.getSource().getType());
  auto to = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!from || !to || (isContiguous(from) && isContiguous(to)))
    return;

  OpBuilder builder(copy);
  Location loc = copy.getLoc();
  int64_t rank = from.getRank();
  SmallVector<Value> zeros(rank,
                           arith::ConstantIndexOp::create(builder, loc, 0));
  SmallVector<Value> ones(rank,
                          arith::ConstantIndexOp::create(builder, loc, 1));
  SmallVector<Value> sizes;
  for (int64_t dim = 0; dim < rank; ++dim)
    sizes.push_back(
        builder.createOrFold<memref::DimOp>(loc, copy.getSource(), dim));
  scf::buildLoopNest(
      builder, loc, zeros, sizes, ones,
      [&](OpBuilder &body, Location, ValueRange indices) {
        Value element =
            memref::LoadOp::create(body, loc, copy.getSource(), indices);
        memref::StoreOp::create(body, loc, element, copy.getTarget(), indices);
      });
  copy.erase();
}

namespace {
struct LowerCopiesPass : impl::LowerCopiesPassBase<LowerCopiesPass> {
  void runOnOperation() override { getOperation()->walk(lowerCopy); }
};
} // namespace
} // namespace tenure
