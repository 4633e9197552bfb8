// A heap buffer whose layout is a tiling map, which no strides can describe.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 58
// CHECK-NEXT: buffers: {{.*}} live=0

#tiles = affine_map<(i, j) -> (i floordiv 2, j floordiv 3, i mod 2, j mod 3)>

func.func @main() {
  %k8 = arith.constant 8 : i32
  %k50 = arith.constant 50 : i32
  %m = memref.alloc() : memref<4x6xi32, #tiles>
  affine.store %k50, %m[1, 4] : memref<4x6xi32, #tiles>
  affine.store %k8, %m[3, 2] : memref<4x6xi32, #tiles>
  %a = affine.load %m[1, 4] : memref<4x6xi32, #tiles>
  %b = affine.load %m[3, 2] : memref<4x6xi32, #tiles>
  %s = arith.addi %a, %b : i32
  vector.print %s : i32
  return
}
