#include "Codegen/CoroutineFrames.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace tenure {

PreservedAnalyses PinStackObjectsPass::run(Function &function,
                                           FunctionAnalysisManager &) {
  if (!function.isPresplitCoroutine())
    return PreservedAnalyses::all();
  for (Instruction &instruction : instructions(function)) {
    auto *insert = dyn_cast<InsertValueInst>(&instruction);
    Value *pointer = insert ? insert->getInsertedValueOperand() : nullptr;
    if (!pointer || !pointer->getType()->isPointerTy())
      continue;
    SmallVector<const Value *> objects;
    getUnderlyingObjects(pointer, objects);
    if (none_of(objects, IsaPred<AllocaInst>))
      continue;
    auto *type = FunctionType::get(Type::getVoidTy(function.getContext()),
                                   pointer->getType(), /*isVarArg=*/false);
    CallInst::Create(InlineAsm::get(type, "", "r", /*hasSideEffects=*/true),
                     pointer, "", insert->getIterator());
  }
  return PreservedAnalyses::none();
}

} // namespace tenure
