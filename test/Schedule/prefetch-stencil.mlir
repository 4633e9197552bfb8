// RUN: tenure-opt %s --tenure-schedule='vector-bits=256 vector-registers=16 threads=1' | FileCheck %s

// With vectors narrower than a line, only the foremost load of an array prefetches.
// CHECK-LABEL: func @cross
// CHECK-NOT: memref.prefetch
// CHECK: %[[BELOW:.*]] = arith.addi %{{.*}}, %c2
// CHECK-NOT: memref.prefetch
// CHECK: memref.prefetch %arg0[%[[BELOW]],
// CHECK-NOT: memref.prefetch %arg0
// CHECK: vector.store
func.func @cross(%from: memref<2050x?xf32> {tenure.distinct}, %to: memref<2048x?xf32> {tenure.distinct}, %width: index) {
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to %width {
      %above = affine.load %from[%i, %j + 1] : memref<2050x?xf32>
      %left = affine.load %from[%i + 1, %j] : memref<2050x?xf32>
      %below = affine.load %from[%i + 2, %j + 1] : memref<2050x?xf32>
      %right = affine.load %from[%i + 1, %j + 2] : memref<2050x?xf32>
      %a = arith.addf %above, %left : f32
      %b = arith.addf %below, %right : f32
      %sum = arith.addf %a, %b : f32
      affine.store %sum, %to[%i, %j] : memref<2048x?xf32>
    }
  }
  return
}
