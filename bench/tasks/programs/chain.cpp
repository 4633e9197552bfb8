#include "tasks.h"

u64 program() {
  u64 cell = 0;
  Graph graph;
  Token prev = graph.run([] {});
  for (u64 i = 0; i < 1000000; ++i)
    prev = graph.run([&cell, i] { cell = mix(cell + i); }, prev);
  graph.wait();
  return cell;
}
