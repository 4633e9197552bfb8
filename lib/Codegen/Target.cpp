#include "Codegen/Target.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>
#include <unistd.h>

using llvm::StringRef;
using llvm::Triple;

namespace tenure {

static const llvm::Target &getBackend(const Triple &triple) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
  });
  std::string error;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, error);
  if (!backend)
    llvm::reportFatalUsageError(StringRef(error));
  return *backend;
}

static std::unique_ptr<llvm::MCSubtargetInfo>
getSubtarget(const Triple &triple, StringRef cpu, StringRef features) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      getBackend(triple).createMCSubtargetInfo(triple, cpu, features));
}

static bool hasProcessor(const Triple &triple, StringRef cpu) {
  if (!getSubtarget(triple, "", "")->isCPUStringValid(cpu))
    return false;
  return !triple.isX86() ||
         getSubtarget(triple, cpu, "")->checkFeatures("+64bit");
}

static Target describeHost() {
  Target host;
  host.triple = Triple(llvm::sys::getProcessTriple());
  host.cpu = llvm::sys::getHostCPUName();
  std::vector<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(features);
  host.features = llvm::join(features, ",");
  if (long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    host.l1Bytes = bytes;
  if (long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    host.l2Bytes = bytes;
  return host;
}

static Target complete(Target target, StringRef changes) {
  // These round to bf16 with subnormal numbers flushed to zero.
  StringRef inexact = target.triple.isX86() ? "-avx512bf16,-avxneconvert" : "";
  for (StringRef more : {inexact, changes}) {
    if (!target.features.empty() && !more.empty())
      target.features += ',';
    target.features += more;
  }
  if (!target.triple.isX86()) {
    target.vectorRegisters = 32;
    target.hasFma = true;
    return target;
  }
  auto subtarget = getSubtarget(target.triple, target.cpu, target.features);
  target.hasFma = subtarget->checkFeatures("+fma");
  if (subtarget->checkFeatures("+avx512f")) {
    target.vectorBits = 512;
    target.vectorRegisters = 32;
  } else if (subtarget->checkFeatures("+avx2")) {
    target.vectorBits = 256;
  }
  return target;
}

llvm::Expected<Target> Target::lookUp(StringRef cpu, StringRef changes) {
  if (cpu.empty() || cpu == "native")
    return complete(describeHost(), changes);
  for (const Triple &triple :
       {Triple(llvm::sys::getProcessTriple()), Triple("x86_64-pc-linux-gnu"),
        Triple("aarch64-unknown-linux-gnu")}) {
    if (!hasProcessor(triple, cpu))
      continue;
    Target target;
    target.triple = triple;
    target.cpu = cpu;
    return complete(target, changes);
  }
  return llvm::createStringError(
      "unknown CPU '" + cpu +
      "'; use an LLVM name for a 64-bit x86 or Arm processor, such as "
      "x86-64-v3, znver4 or neoverse-v2");
}

std::unique_ptr<llvm::TargetMachine>
Target::createMachine(unsigned optLevel) const {
  llvm::TargetOptions options;
  // Only the `contract` flag of an operation lets LLVM fuse it.
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      getBackend(triple).createTargetMachine(
          triple, cpu, features, options, llvm::Reloc::PIC_, std::nullopt,
          *llvm::CodeGenOpt::getLevel(optLevel)));
}

bool Target::hasHostArchitecture() const {
  return triple.getArch() == Triple(llvm::sys::getProcessTriple()).getArch();
}

bool Target::runsOnHost() const {
  if (!hasHostArchitecture())
    return false;
  auto subtarget = getSubtarget(triple, cpu, features);
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  // Features that the host does not report on are tuning flags.
  return llvm::all_of(subtarget->getEnabledProcessorFeatures(),
                      [&](const llvm::SubtargetFeatureKV &feature) {
                        auto found = host.find(feature.Key);
                        return found == host.end() || found->second;
                      });
}

} // namespace tenure
