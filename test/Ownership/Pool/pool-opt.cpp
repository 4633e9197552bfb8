// An mlir-opt with the pool dialect and --tenure-dealloc.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/AllocationOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tenure/Dialect/OwnershipInterface.h"
#include "tenure/Ownership/Passes.h"

#include "PoolDialect.h.inc"
#define GET_OP_CLASSES
#include "PoolOps.h.inc"

#include "PoolDialect.cpp.inc"
#define GET_OP_CLASSES
#include "PoolOps.cpp.inc"

using namespace mlir;

namespace pool {

void PoolDialect::initialize() {
  addOperations<TakeOp, GiveBackOp, ExchangeOp, LookUpOp>();
}

std::optional<Operation *> TakeOp::buildDealloc(OpBuilder &builder,
                                                Value alloc) {
  return GiveBackOp::create(builder, alloc.getLoc(),
                            alloc.getDefiningOp<TakeOp>().getPool(), alloc);
}

tenure::OwnershipRule ExchangeOp::getOwnershipRule() {
  tenure::OwnershipRule rule;
  rule.taken = {getOld()};
  rule.allocated = {getBuffer()};
  return rule;
}

bool ExchangeOp::buildFree(OpBuilder &builder, Value buffer) {
  GiveBackOp::create(builder, getLoc(), getPool(), buffer);
  return true;
}

tenure::OwnershipRule LookUpOp::getOwnershipRule() {
  tenure::OwnershipRule rule;
  rule.views = {{getRow(), getTable()}};
  return rule;
}

} // namespace pool

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<pool::PoolDialect, arith::ArithDialect, func::FuncDialect,
                  memref::MemRefDialect, scf::SCFDialect>();
  tenure::registerOwnershipPasses();
  return asMainReturnCode(MlirOptMain(argc, argv, "pool-opt", registry));
}
