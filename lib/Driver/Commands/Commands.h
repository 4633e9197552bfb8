// The commands of the `tenure` tool. Each prints its own errors and returns the
// exit status.

#ifndef TENURE_DRIVER_COMMANDS_COMMANDS_H
#define TENURE_DRIVER_COMMANDS_COMMANDS_H

#include "Codegen/Sanitizer.h"
#include "tenure/Pipeline.h"

#include <string>
#include <vector>

namespace tenure {

struct CommonOptions {
  /// A path, or "-" for standard input.
  std::string input;
  std::string entry;
  PipelineOptions pipeline;
  std::vector<std::string> sharedLibraries;
  /// Holds the runtime and the support library.
  std::string libraryFolder;
  Sanitizer sanitizer = Sanitizer::None;
  bool printPasses = false;
  bool timePasses = false;
};

enum class Emit { Binary, Loops, MLIR, LLVM, Assembly };

struct BuildOptions {
  std::string output;
  Emit emit = Emit::Binary;
  std::string header;
};

struct RunOptions {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// As mlir-runner's flag; empty if it was not given.
  std::string resultType;
  bool benchmark = false;
  bool verify = false;
  /// Where to save the code that runs, if anywhere.
  std::string objectFile;
};

struct ExplainOptions {
  bool json = false;
  std::string html;
};

int build(const CommonOptions &common, const BuildOptions &options);
int run(const CommonOptions &common, const RunOptions &options);
int checkLifetimes(const CommonOptions &common);
int explain(const CommonOptions &common, const ExplainOptions &options);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_COMMANDS_H
