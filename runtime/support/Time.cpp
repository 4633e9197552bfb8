#include <cstdint>
#include <ctime>

static int64_t getNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

extern "C" {
double rtclock() { return getNanoseconds() * 1e-9; }
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int64_t _mlir_ciface_nanoTime() { return getNanoseconds(); }
}
