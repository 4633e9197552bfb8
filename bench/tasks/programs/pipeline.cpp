#include "tasks.h"

u64 program() {
  const u64 n = 300000;
  std::vector<u64 *> slots(n);
  u64 cell = 0;
  Graph graph;
  Token consumed = graph.run([] {});
  for (u64 item = 0; item < n; ++item) {
    u64 **slot = &slots[item];
    Token produced = graph.run([slot, item] {
      *slot = new u64[16];
      std::iota(*slot, *slot + 16, item);
    });
    Token transformed = graph.run(
        [slot] {
          u64 *in = std::exchange(*slot, new u64[16]);
          std::transform(in, in + 16, *slot, mix);
          delete[] in;
        },
        produced);
    consumed = graph.run(
        [slot, &cell] {
          cell = mix(cell + sum(*slot, 16));
          delete[] *slot;
        },
        consumed, transformed);
  }
  graph.wait();
  return cell;
}
