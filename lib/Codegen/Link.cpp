#include "Codegen/Link.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace tenure {

namespace {
/// Temporary files, which also go if a signal ends the process.
class Scratch {
public:
  ~Scratch() {
    for (sys::fs::TempFile &file : files)
      consumeError(file.discard());
  }

  Expected<std::string> add(StringRef suffix, StringRef contents) {
    SmallString<128> model;
    sys::path::system_temp_directory(/*erasedOnReboot=*/true, model);
    sys::path::append(model, "tenure-%%%%%%%%" + suffix);
    Expected<sys::fs::TempFile> file = sys::fs::TempFile::create(model);
    if (!file)
      return createFileError(sys::path::parent_path(model), file.takeError());
    files.push_back(std::move(*file));
    raw_fd_ostream stream(files.back().FD, /*shouldClose=*/false);
    stream << contents;
    stream.flush();
    std::error_code problem = stream.error();
    stream.clear_error();
    if (problem)
      return createFileError(files.back().TmpName, problem);
    return files.back().TmpName;
  }

private:
  std::vector<sys::fs::TempFile> files;
};
} // namespace

static std::vector<std::string> getLibraryFlags(const LinkOptions &options) {
  std::vector<std::string> flags{"-Wl,--as-needed", "-Wl,--gc-sections"};
  std::string runtime = "libtenure_runtime";
  if (options.sanitizer != Sanitizer::None) {
    std::string name =
        options.sanitizer == Sanitizer::Address ? "address" : "thread";
    flags.push_back("-fsanitize=" + name);
    runtime += "_" + name;
  }
  // Calls into the runtime stay inside the library.
  if (options.shared)
    append_range(flags, ArrayRef<const char *>{"-shared", "-Wl,-Bsymbolic"});
  flags.push_back(options.libraryFolder + "/" + runtime + ".a");
  for (const std::string &library : options.sharedLibraries) {
    SmallString<128> path(library);
    // If that fails, the linker is given the path as it is.
    (void)sys::fs::make_absolute(path); // NOLINT(bugprone-unused-return-value)
    append_range(flags, ArrayRef<std::string>{
                            path.str().str(), "-Xlinker", "-rpath", "-Xlinker",
                            sys::path::parent_path(path).str()});
  }
  flags.push_back(options.libraryFolder + "/libtenure_support.a");
  append_range(flags, ArrayRef<const char *>{"-lm", "-pthread"});
  return flags;
}

Expected<std::unique_ptr<MemoryBuffer>> link(ArrayRef<Code> objects,
                                             const LinkOptions &options) {
  // Instrumented code needs the sanitizer runtime of the same LLVM.
  std::string compiler = options.sanitizer == Sanitizer::None
                             ? "cc"
                             : "clang-" + utostr(LLVM_VERSION_MAJOR);
  ErrorOr<std::string> program = sys::findProgramByName(compiler);
  if (!program)
    return createStringError("linking needs '" + compiler +
                             "', which is not on the PATH");

  Scratch scratch;
  Expected<std::string> output = scratch.add("", "");
  if (!output)
    return output.takeError();
  std::vector<std::string> command{*program, "-o", *output};
  for (const Code &object : objects) {
    Expected<std::string> path = scratch.add(".o", object);
    if (!path)
      return path.takeError();
    command.push_back(*path);
  }
  append_range(command, getLibraryFlags(options));

  if (sys::ExecuteAndWait(*program, to_vector_of<StringRef>(command)) != 0)
    return createStringError("linking with '" + compiler + "' failed");
  return errorOrToExpected(MemoryBuffer::getFile(*output));
}

} // namespace tenure
