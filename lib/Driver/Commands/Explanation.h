// What `tenure explain` finds out about a program, as plain data.

#ifndef TENURE_DRIVER_COMMANDS_EXPLANATION_H
#define TENURE_DRIVER_COMMANDS_EXPLANATION_H

#include "Driver/Commands/HeapProfile.h"
#include "Report/Report.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenure {

/// Lines of the input file, in order. Empty for what comes from elsewhere.
using Lines = llvm::SmallVector<unsigned, 2>;

Lines getLines(mlir::Location location, llvm::StringRef file);

struct Decision {
  ReportEntry entry;
  Lines lines;
};

struct BufferFate {
  Lines lines;
  std::string type;
  /// The ops that it is freed right after.
  Lines freedAfter;
  /// Such as "freed" or "returned to the caller".
  std::string fate;
};

struct FunctionMemory {
  std::string name;
  HeapProfile before, after;

  bool hasDynamicSizes() const {
    return before.hasDynamicSizes || after.hasDynamicSizes;
  }
};

struct Task {
  Lines lines;
  /// Indices of the earlier tasks that it waits for.
  llvm::SmallVector<unsigned> waitsFor;
};

struct Explanation {
  std::string file;
  /// Empty for bytecode.
  llvm::StringRef source;
  std::vector<Decision> decisions;
  std::vector<BufferFate> buffers;
  std::vector<FunctionMemory> functions;
  std::vector<Task> tasks;
};

/// Reads a module whose frees have been placed.
std::vector<BufferFate> findBufferFates(mlir::ModuleOp module,
                                        llvm::StringRef file);
std::vector<Task> findTasks(mlir::ModuleOp module, llvm::StringRef file);

/// One sentence each, which the text and the page share.
std::string describe(const Decision &decision);
std::string describe(const BufferFate &buffer);
std::string describe(const FunctionMemory &function);
std::string formatBytes(int64_t bytes);

/// A self-contained page.
std::string formatHtml(const Explanation &explanation);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_EXPLANATION_H
