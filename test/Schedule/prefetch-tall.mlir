// RUN: tenure-opt %s --tenure-schedule='vector-bits=512 vector-registers=32 threads=1' | FileCheck %s

// A transposing tile stores to more rows than the hardware follows.
// CHECK-LABEL: func @large
// CHECK: memref.prefetch %arg1
// CHECK-NEXT: vector.store {{.*}}, %arg1
func.func @large(%from: memref<2048x2048xf32> {tenure.distinct}, %to: memref<2048x2048xf32> {tenure.distinct}) {
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to 2048 {
      %x = affine.load %from[%j, %i] : memref<2048x2048xf32>
      affine.store %x, %to[%i, %j] : memref<2048x2048xf32>
    }
  }
  return
}

// CHECK-LABEL: func @small
// CHECK-NOT: prefetch
func.func @small(%from: memref<64x64xf32> {tenure.distinct}, %to: memref<64x64xf32> {tenure.distinct}) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %x = affine.load %from[%j, %i] : memref<64x64xf32>
      affine.store %x, %to[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
