#include "Planning/Interference.h"

#include "Analysis/Effects.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tenure {

Interference::Interference(Block &block) {
  block.walk([&](Operation *) { budget += 32; });
}

bool Interference::mayInterfere(Operation *first, Operation *last, Value buffer,
                                bool readsCount,
                                function_ref<bool(Value)> excuse) {
  // The callers change uses between questions, so no answer is kept.
  OverlapAnalysis overlap;
  auto interferes = [&](Operation *op, bool isInLast) {
    OpEffects effects = getOwnEffects(op);
    // Atomics may order us with another thread, as an unknown op may.
    bool mayExpose = effects.unknown ||
                     isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op) ||
                     (readsCount && isa<cf::AssertOp>(op));
    if (--budget < 0 || (mayExpose && overlap.isShared(buffer)))
      return true;
    return llvm::any_of(effects.onBuffers, [&](BufferEffect effect) {
      if (effect.kind == EffectKind::Allocate ||
          (readsCount ? isInLast && effect.buffer == buffer
                      : effect.kind == EffectKind::Read))
        return false;
      return overlap.mayOverlap(buffer, effect.buffer) &&
             !(excuse && excuse(effect.buffer));
    });
  };
  for (Operation &outer :
       llvm::make_range(first->getIterator(), std::next(last->getIterator()))) {
    WalkResult result = outer.walk([&](Operation *op) {
      return interferes(op, &outer == last) ? WalkResult::interrupt()
                                            : WalkResult::advance();
    });
    if (result.wasInterrupted())
      return true;
  }
  return false;
}

bool Interference::mayChange(Operation *first, Operation *last, Value buffer) {
  return mayInterfere(first, last, buffer, /*readsCount=*/false);
}

bool Interference::mayTouch(Operation *first, Operation *last, Value buffer,
                            function_ref<bool(Value)> excuse) {
  return mayInterfere(first, last, buffer, /*readsCount=*/true, excuse);
}

} // namespace tenure
