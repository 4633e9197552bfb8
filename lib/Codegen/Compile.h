// From the LLVM dialect to machine code.

#ifndef TENURE_CODEGEN_COMPILE_H
#define TENURE_CODEGEN_COMPILE_H

#include "Codegen/LargeConstants.h"
#include "Codegen/Sanitizer.h"
#include "Codegen/Target.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace tenure {

enum class CodeFormat { Object, Assembly, LLVMText };

struct CompileOptions {
  Target target;
  unsigned optLevel = 2;
  Sanitizer sanitizer = Sanitizer::None;
};

/// A program in LLVM IR, before optimisation. It must not outlive the MLIR
/// context that it came from.
struct LLVMProgram {
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::vector<LargeConstant> constants;
};

/// The bytes of an object file, or text.
using Code = llvm::SmallString<0>;

/// Translates a module in the LLVM dialect, and takes its large constants.
/// Failures are reported as diagnostics.
std::optional<LLVMProgram> translate(mlir::ModuleOp module,
                                     const Target &target);

/// Optimises `program` and emits it in one piece.
Code compileWhole(LLVMProgram program, const CompileOptions &options,
                  CodeFormat format);

/// Optimises `program` and emits objects that must be linked together, using
/// every core. The objects do not depend on the number of cores.
std::vector<Code> compileInParts(LLVMProgram program,
                                 const CompileOptions &options);

} // namespace tenure

#endif // TENURE_CODEGEN_COMPILE_H
