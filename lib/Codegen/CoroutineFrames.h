#ifndef TENURE_CODEGEN_COROUTINEFRAMES_H
#define TENURE_CODEGEN_COROUTINEFRAMES_H

#include "llvm/IR/PassManager.h"

namespace tenure {

/// LLVM does not follow a pointer into an aggregate, such as a memref
/// descriptor, when it picks the stack objects that go into a coroutine's
/// frame. This makes such objects escape where it can see. It runs just before
/// coroutines are split, when all that could live in registers does.
struct PinStackObjectsPass : llvm::PassInfoMixin<PinStackObjectsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace tenure

#endif // TENURE_CODEGEN_COROUTINEFRAMES_H
