// Loads that lie close together read their memory once.

// RUN: tenure-opt %s --tenure-schedule="vector-bits=512 vector-registers=32 threads=1" -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: tenure run %s -O0 -e blur --input random --input 0 --output %t.a.npy
// RUN: tenure run %t.mlir -O0 -e blur --input random --input 0 --output %t.b.npy && cmp %t.a.npy %t.b.npy
// RUN: tenure run %s -O0 -e grey --input random --input 0 --output %t.a.npy
// RUN: tenure run %t.mlir -O0 -e grey --input random --input 0 --output %t.b.npy && cmp %t.a.npy %t.b.npy
// RUN: tenure-opt %s --tenure-schedule="vector-bits=256 vector-registers=16 threads=1" -o %t.mlir
// RUN: FileCheck %s --check-prefix=NARROW < %t.mlir
// RUN: tenure run %s -O0 -e smooth --input random --input 0 --output %t.a.npy
// RUN: tenure run %t.mlir -O0 -e smooth --input random --input 0 --output %t.b.npy && cmp %t.a.npy %t.b.npy

// Three neighbours share their loads on narrow vectors too.
// NARROW-LABEL: func @smooth(
// NARROW: scf.for
// NARROW-COUNT-3: vector.load %arg0
// NARROW-NOT: vector.load %arg0
// NARROW: return
func.func @smooth(%in: memref<130xf64> {llvm.noalias}, %out: memref<128xf64>) {
  affine.for %i = 0 to 128 {
    %left = affine.load %in[%i] : memref<130xf64>
    %middle = affine.load %in[%i + 1] : memref<130xf64>
    %right = affine.load %in[%i + 2] : memref<130xf64>
    %pair = arith.subf %left, %middle : f64
    %sum = arith.addf %pair, %right : f64
    affine.store %sum, %out[%i] : memref<128xf64>
  }
  return
}

// Two vectors of five taps each take three loads.
// CHECK-LABEL: func @blur(
// CHECK: scf.for
// CHECK-COUNT-3: vector.load %arg0
// CHECK-NOT: vector.load %arg0
// CHECK: return
func.func @blur(%in: memref<132xf32> {llvm.noalias}, %out: memref<128xf32>) {
  affine.for %i = 0 to 128 {
    affine.for %tap = 0 to 5 {
      %term = affine.load %in[%i + %tap] : memref<132xf32>
      %total = affine.load %out[%i] : memref<128xf32>
      %sum = arith.addf %total, %term : f32
      affine.store %sum, %out[%i] : memref<128xf32>
    }
  }
  return
}

// CHECK-LABEL: func @grey(
// CHECK-COUNT-3: vector.load
// CHECK-NOT: load
// CHECK: return
func.func @grey(%pixels: memref<16x3xf32> {llvm.noalias}, %out: memref<16xf32>) {
  affine.for %i = 0 to 16 {
    %red = affine.load %pixels[%i, 0] : memref<16x3xf32>
    %green = affine.load %pixels[%i, 1] : memref<16x3xf32>
    %blue = affine.load %pixels[%i, 2] : memref<16x3xf32>
    %pair = arith.addf %red, %green : f32
    %sum = arith.subf %pair, %blue : f32
    affine.store %sum, %out[%i] : memref<16xf32>
  }
  return
}

// A row that data picks is not prefetched, and the stencil's own rows are.
// CHECK-LABEL: func @lookup(
// CHECK-NOT: prefetch %arg0
// CHECK: prefetch %arg2
// CHECK-NOT: prefetch %arg0
func.func @lookup(%table: memref<4096x1024xf32> {llvm.noalias}, %keys: memref<2048xindex> {llvm.noalias},
                  %in: memref<2049x1024xf32> {llvm.noalias}, %out: memref<2048x1024xf32>) {
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to 1024 {
      %key = affine.load %keys[%i] : memref<2048xindex>
      %entry = memref.load %table[%key, %j] : memref<4096x1024xf32>
      %here = affine.load %in[%i, %j] : memref<2049x1024xf32>
      %below = affine.load %in[%i + 1, %j] : memref<2049x1024xf32>
      %step = arith.subf %below, %here : f32
      %sum = arith.addf %step, %entry : f32
      affine.store %sum, %out[%i, %j] : memref<2048x1024xf32>
    }
  }
  return
}
