#include "tasks.h"

static u64 skynet(u64 base, u64 size) {
  if (size == 1)
    return base;
  u64 parts[10], step = size / 10;
  Group group;
  for (u64 i = 0; i < 10; ++i)
    group.run(
        [&parts, i, base, step] { parts[i] = skynet(base + i * step, step); });
  group.wait();
  return sum(parts, 10);
}

u64 program() { return skynet(0, 1000000); }
