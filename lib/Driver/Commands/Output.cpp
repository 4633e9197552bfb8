#include "Driver/Commands/Output.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

#include <chrono>
#include <csignal>

using namespace llvm;

namespace tenure {

static const auto startTime = std::chrono::steady_clock::now();
static bool progressIsShown = false;

void showProgress(const Twine &activity) {
  using namespace std::chrono_literals;
  if (!errs().is_displayed() ||
      std::chrono::steady_clock::now() - startTime < 300ms)
    return;
  errs() << "\r\033[Ktenure: " << activity;
  progressIsShown = true;
}

void clearProgress() {
  if (std::exchange(progressIsShown, false))
    errs() << "\r\033[K";
}

LogicalResult fail(const Twine &message) {
  clearProgress();
  WithColor::error(errs(), "tenure") << message << '\n';
  return failure();
}

LogicalResult fail(Error error) { return fail(toString(std::move(error))); }

LogicalResult checkNotInput(StringRef output, StringRef input) {
  if (sys::fs::is_regular_file(output) && sys::fs::equivalent(input, output))
    return fail("the output '" + output + "' would replace the input");
  return success();
}

static Error writeAll(raw_fd_ostream &stream, StringRef contents) {
  stream << contents;
  stream.flush();
  std::error_code problem = stream.error();
  stream.clear_error();
  return errorCodeToError(problem);
}

static Error replaceFile(StringRef path, StringRef contents, bool executable) {
  namespace fs = sys::fs;
  // A device or a pipe is written to, not replaced.
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    std::error_code problem;
    raw_fd_ostream stream(path, problem);
    return problem ? errorCodeToError(problem) : writeAll(stream, contents);
  }

  SmallString<128> target;
  if (fs::real_path(path, target))
    target = path;
  SmallString<128> model = sys::path::parent_path(target);
  sys::path::append(model, ".tenure-%%%%%%%%");
  Expected<fs::TempFile> file = fs::TempFile::create(
      model,
      fs::all_read | fs::all_write | (executable ? fs::all_exe : fs::no_perms));
  if (!file)
    return file.takeError();
  raw_fd_ostream stream(file->FD, /*shouldClose=*/false);
  if (Error error = writeAll(stream, contents))
    return joinErrors(std::move(error), file->discard());
  return file->keep(target);
}

LogicalResult writeFile(StringRef path, StringRef contents, bool executable) {
  clearProgress();
  // A limit on the size of files then fails the write, like a full disk.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  if (Error error = replaceFile(path, contents, executable))
    return fail("cannot write '" + path + "': " + toString(std::move(error)));
  return success();
}

} // namespace tenure
