// The processor that code is generated for.

#ifndef TENURE_CODEGEN_TARGET_H
#define TENURE_CODEGEN_TARGET_H

#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace tenure {

struct Target {
  /// Describes the x86-64 or AArch64 processor that LLVM calls `cpu`. An empty
  /// name, or "native", means the host. `changes` adds or removes features, as
  /// in "+avx2,-fma".
  static llvm::Expected<Target> lookUp(llvm::StringRef cpu,
                                       llvm::StringRef changes);

  std::unique_ptr<llvm::TargetMachine> createMachine(unsigned optLevel) const;

  bool hasHostArchitecture() const;

  /// Whether the host has every instruction that code for this target may use.
  bool runsOnHost() const;

  llvm::Triple triple;
  std::string cpu;
  std::string features;

  unsigned vectorBits = 128;
  unsigned vectorRegisters = 16;
  unsigned l1Bytes = 32 << 10;
  unsigned l2Bytes = 512 << 10;
  bool hasFma = false;
};

} // namespace tenure

#endif // TENURE_CODEGEN_TARGET_H
