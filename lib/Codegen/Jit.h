// Loads compiled code into this process.

#ifndef TENURE_CODEGEN_JIT_H
#define TENURE_CODEGEN_JIT_H

#include "Codegen/Entry.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tenure {

/// The shared libraries that a program can call, in the order of search. They
/// stay loaded until the process ends.
class Libraries {
public:
  /// Loads Tenure's runtime from `folder`, then `extra`, then the support
  /// library from `folder`, the math libraries and libc.
  static llvm::Expected<Libraries> load(llvm::StringRef folder,
                                        llvm::ArrayRef<std::string> extra);

  /// Null if no library has `name`.
  void *find(llvm::StringRef name) const;

  template <typename Function>
  Function *get(llvm::StringRef name) const {
    return reinterpret_cast<Function *>(find(name));
  }

  /// Makes `name` mean `address`, whatever the libraries say.
  void interpose(llvm::StringRef name, void *address) {
    interposed[name] = address;
  }

private:
  llvm::StringMap<void *> interposed;
  std::vector<void *> handles;
};

/// Links `objects` into this process for the rest of its life, runs their
/// initialiser, and returns their invoker.
llvm::Expected<Invoker *> loadObjects(std::vector<llvm::SmallString<0>> objects,
                                      const Libraries &libraries);

} // namespace tenure

#endif // TENURE_CODEGEN_JIT_H
