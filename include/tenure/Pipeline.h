#ifndef TENURE_PIPELINE_H
#define TENURE_PIPELINE_H

#include "llvm/Support/Error.h"

#include <string>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace tenure {

struct PipelineOptions {
  /// An LLVM name for an x86-64 or AArch64 processor; empty for the host.
  std::string cpu;
  /// Most threads for one loop; 0 means every worker of the runtime.
  unsigned threads = 0;
  /// Level 0 frees buffers, but neither fuses, schedules nor plans memory.
  unsigned optLevel = 2;
  bool fastMath = false;
  /// Changes to the processor's features, such as "+avx2,-fma".
  std::string features;
  /// Stops before tasks and loops are lowered.
  bool stopAtLoops = false;
};

/// Adds the passes that take a module from TOSA, tensors or buffers to the LLVM
/// dialect. Fails if the CPU is unknown.
llvm::Error buildPipeline(mlir::OpPassManager &passes,
                          const PipelineOptions &options);

/// Registers `tenure-pipeline`.
void registerPipeline();

} // namespace tenure

#endif // TENURE_PIPELINE_H
