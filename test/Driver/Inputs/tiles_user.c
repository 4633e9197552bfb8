#include "tiles.h"

#include <stdio.h>

static void print(const int32_t *numbers) {
  for (int i = 0; i < 16; ++i)
    printf("%d%c", numbers[i], i < 15 ? ' ' : '\n');
}

int main(void) {
  int32_t plain[16], tiled[16];
  for (int i = 0; i < 16; ++i)
    plain[i] = i;
  TenureMemRef2dI32 rows = {plain, plain, 0, {4, 4}, {4, 1}};
  TenureMemRef4dI32 tiles = {tiled, tiled, 0, {2, 2, 2, 2}, {8, 4, 2, 1}};
  _mlir_ciface_tile(&rows, &tiles);
  print(tiled);
  printf("%d\n", _mlir_ciface_at(&tiles, 1, 2));
  _mlir_ciface_twice(&tiles, &rows);
  print(plain);
  return 0;
}
