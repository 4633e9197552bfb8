#include "Analysis/Roots.h"

#include "Analysis/Effects.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;

namespace tenure {

Value getViewSource(Value buffer) {
  auto result = dyn_cast<OpResult>(buffer);
  if (!result || !isBuffer(buffer))
    return {};
  Operation *op = result.getOwner();
  if (isa<memref::DistinctObjectsOp>(op))
    return op->getOperand(result.getResultNumber());
  if (isa<memref::TransposeOp>(op))
    return op->getOperand(0);
  auto view = dyn_cast<ViewLikeOpInterface>(op);
  if (view && view.getViewDest() == buffer && isBuffer(view.getViewSource()))
    return view.getViewSource();
  return {};
}

Value getRoot(Value buffer) {
  while (Value source = getViewSource(buffer))
    buffer = source;
  return buffer;
}

bool isFreshAllocation(Value root) {
  Operation *op = root.getDefiningOp();
  // A reallocation may return the memory of its operand.
  if (!op || isa<memref::ReallocOp>(op))
    return false;
  return llvm::any_of(getOwnEffects(op).onBuffers, [&](BufferEffect effect) {
    return effect.kind == EffectKind::Allocate && effect.buffer == root;
  });
}

} // namespace tenure
