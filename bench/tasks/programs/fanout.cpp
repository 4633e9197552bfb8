#include "tasks.h"

u64 program() {
  const u64 n = 1000000;
  std::vector<u64> out(n);
  Group group;
  for (u64 i = 0; i < n; ++i)
    group.run([&out, i] { out[i] = mix(i); });
  group.wait();
  return sum(out.data(), n);
}
