#include "tasks.h"

u64 program() {
  std::vector<u64> data(128);
  std::iota(data.begin(), data.end(), 0);
  for (int round = 0; round < 100000; ++round) {
    Group group;
    for (u64 lo = 0; lo < 128; lo += 16)
      group.run([part = &data[lo]] {
        for (int k = 0; k < 16; ++k)
          part[k] = mix(part[k]);
      });
    group.wait();
  }
  return sum(data.data(), 128);
}
