// A merged loop would count through the whole gap between its parts.

// RUN: tenure-opt %s --tenure-fuse=maximal | FileCheck %s

// CHECK-COUNT-2: affine.for {{.*}} = 0 to %arg1 {
func.func @far_apart(%a: memref<?xf32> {llvm.noalias}, %n: index, %b: memref<?xf32> {llvm.noalias}) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i + 1000000000] : memref<?xf32>
    %y = arith.mulf %x, %x : f32
    affine.store %y, %a[%i + 1000000000] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    affine.store %x, %b[%i] : memref<?xf32>
  }
  return
}
