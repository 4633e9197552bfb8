// The producer updates a buffer in place and the consumer reads only part of it: the update must
// happen once.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 1249
// CHECK-NEXT: 410

func.func @kernel(%totals: memref<9xi32>, %head: memref<5xi32>) {
  %k20 = arith.constant 20 : i32
  affine.for %i = 0 to 9 {
    %v = affine.load %totals[%i] : memref<9xi32>
    %w = arith.addi %v, %k20 : i32
    affine.store %w, %totals[%i] : memref<9xi32>
  }
  affine.for %i = 0 to 5 {
    %v = affine.load %totals[%i] : memref<9xi32>
    affine.store %v, %head[%i] : memref<5xi32>
  }
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %totals = memref.alloc() : memref<9xi32>
  %totals_any = memref.cast %totals : memref<9xi32> to memref<?xi32>
  func.call @fill(%totals_any, %k2) : (memref<?xi32>, i32) -> ()
  %head = memref.alloc() : memref<5xi32>
  %head_any = memref.cast %head : memref<5xi32> to memref<?xi32>
  func.call @fill(%head_any, %k1) : (memref<?xi32>, i32) -> ()
  func.call @kernel(%totals, %head) : (memref<9xi32>, memref<5xi32>) -> ()
  func.call @show(%totals_any) : (memref<?xi32>) -> ()
  func.call @show(%head_any) : (memref<?xi32>) -> ()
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
