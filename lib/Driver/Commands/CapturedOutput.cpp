#include "Driver/Commands/CapturedOutput.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

#include <cstdio>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace tenure {

CapturedOutput::CapturedOutput()
    : original(dup(STDOUT_FILENO)), memory(memfd_create("output", 0)) {
  std::fflush(stdout);
  dup2(memory, STDOUT_FILENO);
}

CapturedOutput::~CapturedOutput() {
  std::fflush(stdout);
  dup2(original, STDOUT_FILENO);
  close(original);
  close(memory);
}

std::string CapturedOutput::getText() const {
  std::fflush(stdout);
  SmallString<0> text;
  lseek(memory, 0, SEEK_SET);
  consumeError(llvm::sys::fs::readNativeFileToEOF(memory, text));
  return text.str().str();
}

} // namespace tenure
