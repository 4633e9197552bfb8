// The consumer samples a running sum; the iterations it skips still feed the ones it reads.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 905

func.func @kernel(%src: memref<13xi32>, %dst: memref<4xi32>) {
  %k6 = arith.constant 6 : i32
  %running = memref.alloc() : memref<13xi32>
  affine.store %k6, %running[0] : memref<13xi32>
  affine.for %i = 1 to 13 {
    %before = affine.load %running[%i - 1] : memref<13xi32>
    %v = affine.load %src[%i] : memref<13xi32>
    %w = arith.addi %before, %v : i32
    affine.store %w, %running[%i] : memref<13xi32>
  }
  affine.for %i = 0 to 4 {
    %v = affine.load %running[%i * 3 + 3] : memref<13xi32>
    affine.store %v, %dst[%i] : memref<4xi32>
  }
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %k3 = arith.constant 3 : i32
  %src = memref.alloc() : memref<13xi32>
  %src_any = memref.cast %src : memref<13xi32> to memref<?xi32>
  func.call @fill(%src_any, %k3) : (memref<?xi32>, i32) -> ()
  %dst = memref.alloc() : memref<4xi32>
  %dst_any = memref.cast %dst : memref<4xi32> to memref<?xi32>
  func.call @fill(%dst_any, %k1) : (memref<?xi32>, i32) -> ()
  func.call @kernel(%src, %dst) : (memref<13xi32>, memref<4xi32>) -> ()
  func.call @show(%dst_any) : (memref<?xi32>) -> ()
  return
}

func.func private @fill(%m: memref<?xi32>, %seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k13 = arith.constant 13 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %k = arith.index_cast %i : index to i32
    %a = arith.muli %k, %seed : i32
    %b = arith.remui %a, %k13 : i32
    %v = arith.addi %b, %seed : i32
    memref.store %v, %m[%i] : memref<?xi32>
  }
  return
}

// Prints the sum of the elements, each weighted by its position from 1.
func.func private @show(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %k0) -> i32 {
    %k = arith.index_cast %i : index to i32
    %w = arith.addi %k, %k1 : i32
    %v = memref.load %m[%i] : memref<?xi32>
    %p = arith.muli %v, %w : i32
    %next = arith.addi %acc, %p : i32
    scf.yield %next : i32
  }
  vector.print %sum : i32
  return
}
