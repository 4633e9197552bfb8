#include "Analysis/OpRules.h"

#include "Analysis/Effects.h"
#include "Analysis/Roots.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "tenure/Dialect/Tenure.h"

using namespace mlir;

namespace tenure {

bool isManuallyDeallocated(Operation *op) {
  return op->getDiscardableAttr(
             bufferization::BufferizationDialect::kManualDeallocation) !=
         nullptr;
}

static OwnershipRule inferRule(Operation *op) {
  OwnershipRule rule;
  SmallVector<MemoryEffects::EffectInstance, 2> effects;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(effects);
  SmallVector<Value, 1> fresh;
  for (const MemoryEffects::EffectInstance &effect : effects) {
    Value value = effect.getValue();
    if (!value || !isBuffer(value))
      continue;
    if (isa<MemoryEffects::Free>(effect.getEffect()))
      rule.taken.push_back(value);
    if (!isa<MemoryEffects::Allocate>(effect.getEffect()))
      continue;
    fresh.push_back(value);
    if (!isa<SideEffects::AutomaticAllocationScopeResource>(
            effect.getResource()))
      rule.allocated.push_back(value);
  }
  for (Value result : llvm::make_filter_range(op->getResults(), isBuffer)) {
    if (llvm::is_contained(fresh, result))
      continue;
    if (Value source = getViewSource(result))
      rule.views.push_back({result, source});
    else
      for (Value operand : llvm::make_filter_range(op->getOperands(), isBuffer))
        rule.aliases.push_back({result, operand});
  }
  return rule;
}

OwnershipRule getOwnershipRule(Operation *op) {
  auto interface = dyn_cast<OwnershipOpInterface>(op);
  OwnershipRule rule = interface ? interface.getOwnershipRule() : inferRule(op);
  if (isa<HoldOp>(op))
    llvm::append_range(rule.taken, op->getOperands());
  if (!rule.allocated.empty() && isManuallyDeallocated(op))
    rule.allocated.clear();
  return rule;
}

Value getPayloadSource(Value buffer) {
  if (Operation *op = buffer.getDefiningOp())
    return isa<async::AwaitOp, async::RuntimeLoadOp>(op) ? op->getOperand(0)
                                                         : Value();
  auto task =
      dyn_cast<async::ExecuteOp>(buffer.getParentBlock()->getParentOp());
  return task ? task.getBodyOperands()[cast<BlockArgument>(buffer)
                                           .getArgNumber()]
              : Value();
}

OpOperand *getSoleReader(Value handle) {
  OpOperand *reader = nullptr;
  for (OpOperand &use : handle.getUses()) {
    if (isa<async::AddToGroupOp, async::RuntimeAddToGroupOp,
            async::RuntimeAwaitOp, async::RuntimeIsErrorOp>(use.getOwner()))
      continue;
    if (reader)
      return nullptr;
    reader = &use;
  }
  return reader;
}

} // namespace tenure
