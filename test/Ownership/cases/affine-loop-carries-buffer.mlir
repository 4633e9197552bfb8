// An affine.for carries a buffer in iter_args and replaces it on each trip.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 48
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @main() {
  %c0 = arith.constant 0 : index
  %k3 = arith.constant 3 : i32
  %first = memref.alloc() : memref<1xi32>
  memref.store %k3, %first[%c0] : memref<1xi32>
  %last = affine.for %i = 0 to 4 iter_args(%m = %first) -> memref<1xi32> {
    %fresh = memref.alloc() : memref<1xi32>
    %v = affine.load %m[0] : memref<1xi32>
    %w = arith.addi %v, %v : i32
    affine.store %w, %fresh[0] : memref<1xi32>
    affine.yield %fresh : memref<1xi32>
  }
  %r = memref.load %last[%c0] : memref<1xi32>
  vector.print %r : i32
  return
}
