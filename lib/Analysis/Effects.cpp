#include "Analysis/Effects.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace tenure {

static EffectKind getKind(MemoryEffects::Effect *effect) {
  if (isa<MemoryEffects::Read>(effect))
    return EffectKind::Read;
  if (isa<MemoryEffects::Allocate>(effect))
    return EffectKind::Allocate;
  return isa<MemoryEffects::Free>(effect) ? EffectKind::Free
                                          : EffectKind::Write;
}

OpEffects getOwnEffects(Operation *op) {
  OpEffects result;
  // Both declare a write to unnamed memory, which stands for the terminal.
  if (isa<vector::PrintOp, cf::AssertOp>(op)) {
    result.observable = true;
    return result;
  }
  if (auto call = dyn_cast<func::CallOp>(op);
      call && call.getCallee() == workerCountName)
    return result;
  if (auto prefetch = dyn_cast<memref::PrefetchOp>(op)) {
    result.onBuffers.push_back({EffectKind::Read, prefetch.getMemref()});
    return result;
  }
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface) {
    result.unknown = result.observable =
        !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
    return result;
  }
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    Value value = effect.getValue();
    EffectKind kind = getKind(effect.getEffect());
    if (value && isBuffer(value))
      result.onBuffers.push_back({kind, value});
    else if (kind != EffectKind::Allocate)
      result.unknown = result.observable = true;
  }
  return result;
}

} // namespace tenure
