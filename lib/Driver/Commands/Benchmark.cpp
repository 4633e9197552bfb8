#include "Driver/Commands/Benchmark.h"

#include "Driver/Commands/CapturedOutput.h"

#include "llvm/Support/Format.h"

#include <chrono>
#include <mutex>

using namespace llvm;

namespace tenure {

namespace {
struct Heap {
  /// Off while timing. It changes only when no task runs.
  bool isWatched = false;
  std::mutex mutex;
  DenseMap<void *, size_t> sizes;
  size_t live = 0, peak = 0, allocations = 0;
} heap;
} // namespace

static void *allocate(size_t bytes) {
  void *memory = std::malloc(bytes);
  if (heap.isWatched && memory) {
    std::scoped_lock lock(heap.mutex);
    heap.sizes[memory] = bytes;
    heap.live += bytes;
    heap.peak = std::max(heap.peak, heap.live);
    ++heap.allocations;
  }
  return memory;
}

static void release(void *memory) {
  if (heap.isWatched) {
    std::scoped_lock lock(heap.mutex);
    heap.live -= heap.sizes.lookup(memory);
    heap.sizes.erase(memory);
  }
  std::free(memory);
}

void watchHeap(Libraries &libraries) {
  libraries.interpose("malloc", reinterpret_cast<void *>(&allocate));
  libraries.interpose("free", reinterpret_cast<void *>(&release));
  libraries.get<void(void (*)(void *))>("tenureSetBufferFree")(release);
}

Expected<Outcome> benchmark(const LoadedEntry &entry,
                            ArrayRef<Array> arguments) {
  heap.isWatched = true;
  Expected<Outcome> first = entry.callOnCopy(arguments);
  heap.isWatched = false;
  if (!first || first->status != 0)
    return first;

  using Clock = std::chrono::steady_clock;
  constexpr size_t mostRuns = 1000;
  Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(500);
  std::vector<double> times;
  do {
    CapturedOutput hidden;
    Expected<Outcome> outcome = entry.callOnCopy(arguments);
    if (!outcome)
      return outcome;
    times.push_back(outcome->seconds * 1e3);
  } while (times.size() < mostRuns && Clock::now() < deadline);

  sort(times);
  errs() << format("time: %.4f ms (median of %zu; fastest %.4f ms)\n",
                   times[times.size() / 2], times.size(), times.front())
         << "peak heap: " << heap.peak << " bytes\n"
         << "allocations: " << heap.allocations << '\n';
  return first;
}

} // namespace tenure
