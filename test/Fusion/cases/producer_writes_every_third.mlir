// The producer writes every third element; the consumer also reads the older ones in between.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 4651

func.func @kernel(%src: memref<5xi32>, %mid: memref<15xi32>, %dst: memref<13xi32>) {
  %k3 = arith.constant 3 : i32
  %k10 = arith.constant 10 : i32
  affine.for %i = 0 to 5 {
    %v = affine.load %src[%i] : memref<5xi32>
    %w = arith.muli %v, %k10 : i32
    affine.store %w, %mid[%i * 3] : memref<15xi32>
  }
  affine.for %i = 0 to 13 {
    %v = affine.load %mid[%i] : memref<15xi32>
    %w = arith.addi %v, %k3 : i32
    affine.store %w, %dst[%i] : memref<13xi32>
  }
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %k4 = arith.constant 4 : i32
  %k6 = arith.constant 6 : i32
  %src = memref.alloc() : memref<5xi32>
  %src_any = memref.cast %src : memref<5xi32> to memref<?xi32>
  func.call @fill(%src_any, %k4) : (memref<?xi32>, i32) -> ()
  %mid = memref.alloc() : memref<15xi32>
  %mid_any = memref.cast %mid : memref<15xi32> to memref<?xi32>
  func.call @fill(%mid_any, %k6) : (memref<?xi32>, i32) -> ()
  %dst = memref.alloc() : memref<13xi32>
  %dst_any = memref.cast %dst : memref<13xi32> to memref<?xi32>
  func.call @fill(%dst_any, %k1) : (memref<?xi32>, i32) -> ()
  func.call @kernel(%src, %mid, %dst) : (memref<5xi32>, memref<15xi32>, memref<13xi32>) -> ()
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
