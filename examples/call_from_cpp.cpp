// Calls the kernels of dense.mlir, through the header that `tenure build`
// writes.

#include "dense.h"

#include <cstdio>
#include <cstdlib>

static void printAndFree(const TenureMemRef2dF32 &matrix) {
  for (int64_t row = 0; row < matrix.sizes[0]; ++row) {
    for (int64_t column = 0; column < matrix.sizes[1]; ++column)
      std::printf(
          "%7.3f",
          matrix.aligned[matrix.offset + row * matrix.strides[0] + column]);
    std::puts("");
  }
  std::free(matrix.allocated);
}

int main() {
  float xData[] = {1, 0, 0, 0, 1, 1},
        wData[] = {0.1F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F};
  TenureMemRef2dF32 x{xData, xData, 0, {2, 3}, {3, 1}};
  TenureMemRef2dF32 w{wData, wData, 0, {3, 2}, {2, 1}};

  TenureMemRef2dF32 y;
  _mlir_ciface_layer(&y, &x, &w);
  printAndFree(y);

  TenureValueOf_TenureMemRef2dF32 value = _mlir_ciface_layer_async(&x, &w);
  mlirAsyncRuntimeAwaitValue(value);
  if (mlirAsyncRuntimeIsValueError(value))
    return 1;
  printAndFree(*static_cast<TenureMemRef2dF32 *>(
      mlirAsyncRuntimeGetValueStorage(value)));
  mlirAsyncRuntimeDropRef(value, 1);
}
