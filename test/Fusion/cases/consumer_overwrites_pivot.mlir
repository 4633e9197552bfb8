// Every producer iteration reads a pivot element that the consumer later overwrites.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: -97

func.func @kernel(%row: memref<7xi32>) {
  %mid = memref.alloc() : memref<7xi32>
  affine.for %i = 0 to 7 {
    %pivot = affine.load %row[2] : memref<7xi32>
    %v = affine.load %row[%i] : memref<7xi32>
    %w = arith.subi %v, %pivot : i32
    affine.store %w, %mid[%i] : memref<7xi32>
  }
  affine.for %i = 0 to 7 {
    %v = affine.load %mid[%i] : memref<7xi32>
    affine.store %v, %row[%i] : memref<7xi32>
  }
  return
}

func.func @main() {
  %k5 = arith.constant 5 : i32
  %row = memref.alloc() : memref<7xi32>
  %row_any = memref.cast %row : memref<7xi32> to memref<?xi32>
  func.call @fill(%row_any, %k5) : (memref<?xi32>, i32) -> ()
  func.call @kernel(%row) : (memref<7xi32>) -> ()
  func.call @show(%row_any) : (memref<?xi32>) -> ()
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
