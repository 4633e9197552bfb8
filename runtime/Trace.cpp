#include "Trace.h"

#include "tenure/RuntimeABI.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

static const char *getTracePath() {
  const char *path = std::getenv("TENURE_TRACE");
  return path && *path ? path : nullptr;
}

bool tenureTracing = getTracePath() != nullptr;

namespace tenure::runtime {
namespace {
Mutex traceMutex;
FILE *traceFile;
constexpr char ending[] = "\n]\n";
} // namespace

static FILE *openTrace() {
  if (traceFile)
    return traceFile;
  const char *path = getTracePath();
  traceFile = std::fopen(path, "we");
  if (!traceFile)
    tenureFatal(path, std::strerror(errno));
  std::fputs(R"([{"ph":"M","pid":1,"name":"process_name",)"
             R"("args":{"name":"Tenure tasks"}})",
             traceFile);
  return traceFile;
}

static void writeJsonString(FILE *file, const char *text) {
  std::fputc('"', file);
  for (; *text; ++text) {
    auto byte = static_cast<unsigned char>(*text);
    if (byte < ' ' || byte == '"' || byte == '\\')
      std::fprintf(file, "\\u%04x", byte);
    else
      std::fputc(byte, file);
  }
  std::fputc('"', file);
}

void runTraced(Job &job, int threadNumber) {
  const char *name = job.name;
  Nanoseconds start = now();
  job.run(job);
  Nanoseconds length = now() - start;

  Guard guard(traceMutex);
  FILE *file = openTrace();
  // Microseconds, without printing a float: the locale might add a comma.
  std::fprintf(file,
               ",\n"
               R"({"ph":"X","pid":1,"tid":%d,"ts":%ld.%03ld,"dur":%ld.%03ld,)"
               R"("name":)",
               threadNumber + 1, start / microsecond, start % microsecond,
               length / microsecond, length % microsecond);
  writeJsonString(file, name);
  std::fputc('}', file);
}

void flushTrace() {
  if (!tenureTracing)
    return;
  Guard guard(traceMutex);
  FILE *file = openTrace();
  long end = std::ftell(file);
  if (end >= 0) {
    std::fputs(ending, file);
    std::fseek(file, end, SEEK_SET);
  }
  if (std::fflush(file) || std::ferror(file))
    tenureFatal(getTracePath(), "cannot write the trace");
}

void closeTrace() {
  Guard guard(traceMutex);
  if (!traceFile)
    return;
  std::fputs(ending, traceFile);
  std::fclose(traceFile);
  traceFile = nullptr;
}

} // namespace tenure::runtime
