#include "kernels.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int16_t data[] = {3, 4, 5};
  TenureMemRef1dI16 row = {data, data, 0, {3}, {1}};
  _mlir_ciface_split_results parts;
  _mlir_ciface_split(&parts, &row, 2);
  printf("%d %ld %d\n", parts.result0, (long)parts.result1.sizes[0],
         parts.result1.aligned[parts.result1.offset]);
  free(parts.result1.allocated);
  printf("%d %d\n", _mlir_ciface_is___odd__(7), _mlir_ciface_is___odd__(6));
  return 0;
}
