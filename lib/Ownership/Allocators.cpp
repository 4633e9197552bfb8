#include "Ownership/Allocators.h"

#include "mlir/Dialect/Bufferization/IR/AllocationOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenure/Dialect/OwnershipInterface.h"

using namespace mlir;

namespace tenure {

/// Builds the op's own kind of free, if it has one.
static bool buildCustomFree(Operation *allocation, OpBuilder &builder,
                            Value buffer) {
  if (auto interface = dyn_cast<OwnershipOpInterface>(allocation))
    if (interface.buildFree(builder, buffer))
      return true;
  if (auto interface =
          dyn_cast<bufferization::AllocationOpInterface>(allocation))
    if (interface.buildDealloc(builder, buffer))
      return true;
  // The gpu dialect does not implement the interface.
  if (allocation->getName().getStringRef() != "gpu.alloc")
    return false;
  builder.create(buffer.getLoc(), builder.getStringAttr("gpu.dealloc"), buffer);
  return true;
}

/// Tries the free out, away from the program.
static bool hasCustomFree(Operation *allocation, Value buffer) {
  Block scratch;
  OpBuilder builder(allocation->getContext());
  builder.setInsertionPointToEnd(&scratch);
  return buildCustomFree(allocation, builder, buffer) &&
         !(llvm::hasSingleElement(scratch) &&
           isa<memref::DeallocOp>(scratch.front()));
}

Ownership Allocators::getOwnership(Value buffer) {
  Operation *op = buffer.getDefiningOp();
  if (!op ||
      isa<memref::AllocOp, memref::ReallocOp, bufferization::CloneOp>(op))
    return Ownership::owned();
  for (auto [allocator, example] : llvm::enumerate(examples))
    if (example && example->getName() == op->getName())
      return Ownership::owned(allocator);
  if (!hasCustomFree(op, buffer))
    return Ownership::owned();
  if (examples.size() == Ownership::maxAllocators) {
    op->emitWarning() << "this buffer is never freed: the module has more than "
                      << Ownership::maxAllocators << " kinds of allocation";
    return Ownership::unowned();
  }
  examples.push_back(op);
  return Ownership::owned(examples.size() - 1);
}

void Allocators::buildFree(ImplicitLocOpBuilder &builder, unsigned allocator,
                           Value buffer) const {
  if (allocator == 0 || !buildCustomFree(examples[allocator], builder, buffer))
    memref::DeallocOp::create(builder, buffer);
}

} // namespace tenure
