// A buffer that a global still holds is not ours to give, so the host gets copies.

// RUN: split-file %s %t
// RUN: tenure build %t/cache.mlir -O0 --cpu x86-64-v3 -o %t/cache.so
// RUN: %cc %t/host.c %t/cache.so -gdwarf-4 -o %t/host
// RUN: valgrind -q --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=definite %t/host | FileCheck %s

// CHECK-COUNT-3: 42

//--- cache.mlir
memref.global "private" @cache : memref<1xmemref<4xi32>> = uninitialized
func.func @make(%x: i32) -> memref<4xi32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xi32>
  memref.store %x, %m[%c0] : memref<4xi32>
  %g = memref.get_global @cache : memref<1xmemref<4xi32>>
  memref.store %m, %g[%c0] : memref<1xmemref<4xi32>>
  return %m : memref<4xi32>
}
func.func @get() -> memref<4xi32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @cache : memref<1xmemref<4xi32>>
  %m = memref.load %g[%c0] : memref<1xmemref<4xi32>>
  return %m : memref<4xi32>
}

//--- host.c
#include <stdio.h>
#include <stdlib.h>

typedef struct { int *base, *data; long offset, size, stride; } Row;
void _mlir_ciface_make(Row *, int);
void _mlir_ciface_get(Row *);

int main(void) {
  Row row;
  _mlir_ciface_make(&row, 42);
  for (int round = 0; round < 3; ++round) {
    printf("%d\n", row.data[0]);
    free(row.base);
    _mlir_ciface_get(&row);
  }
  free(row.base);
}
