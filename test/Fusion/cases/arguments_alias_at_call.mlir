// One kernel is called with distinct buffers, then with the same buffer as source and destination.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 1678
// CHECK-NEXT: 1678

func.func @reverse(%src: memref<11xi32>, %dst: memref<11xi32>) {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %mid = memref.alloc() : memref<11xi32>
  affine.for %i = 0 to 11 {
    %v = affine.load %src[10 - %i] : memref<11xi32>
    %w = arith.muli %v, %k2 : i32
    affine.store %w, %mid[%i] : memref<11xi32>
  }
  affine.for %i = 0 to 11 {
    %v = affine.load %mid[%i] : memref<11xi32>
    %w = arith.addi %v, %k1 : i32
    affine.store %w, %dst[%i] : memref<11xi32>
  }
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %k6 = arith.constant 6 : i32
  %a = memref.alloc() : memref<11xi32>
  %a_any = memref.cast %a : memref<11xi32> to memref<?xi32>
  func.call @fill(%a_any, %k6) : (memref<?xi32>, i32) -> ()
  %b = memref.alloc() : memref<11xi32>
  %b_any = memref.cast %b : memref<11xi32> to memref<?xi32>
  func.call @fill(%b_any, %k1) : (memref<?xi32>, i32) -> ()
  func.call @reverse(%a, %b) : (memref<11xi32>, memref<11xi32>) -> ()
  func.call @show(%b_any) : (memref<?xi32>) -> ()
  func.call @reverse(%a, %a) : (memref<11xi32>, memref<11xi32>) -> ()
  func.call @show(%a_any) : (memref<?xi32>) -> ()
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
