// Makes executables and shared libraries with the system's C compiler.

#ifndef TENURE_CODEGEN_LINK_H
#define TENURE_CODEGEN_LINK_H

#include "Codegen/Compile.h"

#include "llvm/Support/MemoryBuffer.h"

namespace tenure {

struct LinkOptions {
  bool shared = false;
  /// Holds Tenure's static libraries, of which only the parts in use are taken.
  std::string libraryFolder;
  std::vector<std::string> sharedLibraries;
  Sanitizer sanitizer = Sanitizer::None;
};

/// Returns the contents of the linked file.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
link(llvm::ArrayRef<Code> objects, const LinkOptions &options);

} // namespace tenure

#endif // TENURE_CODEGEN_LINK_H
