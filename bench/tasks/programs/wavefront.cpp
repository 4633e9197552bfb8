#include "tasks.h"

static u64 grid[65537][17];

u64 program() {
  Graph graph;
  Token first = graph.run([] {});
  std::vector<Token> row(17, first);
  for (u64 i = 1; i <= 65536; ++i)
    for (u64 j = 1; j <= 16; ++j) {
      auto cell = [i, j] {
        grid[i][j] = mix(grid[i - 1][j] + 2 * grid[i][j - 1]);
      };
      row[j] = j == 1 ? graph.run(cell, row[j])
                      : graph.run(cell, row[j], row[j - 1]);
    }
  graph.wait();
  return grid[65536][16];
}
