// Two loops read one buffer and each carries a scalar whose final value is used afterwards.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 134
// CHECK-NEXT: 16

func.func @kernel(%src: memref<14xi32>) -> (i32, i32) {
  %k0 = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 14 iter_args(%acc = %k0) -> i32 {
    %v = affine.load %src[%i] : memref<14xi32>
    %next = arith.addi %acc, %v : i32
    affine.yield %next : i32
  }
  %max = affine.for %i = 0 to 14 iter_args(%acc = %k0) -> i32 {
    %v = affine.load %src[%i] : memref<14xi32>
    %next = arith.maxsi %acc, %v : i32
    affine.yield %next : i32
  }
  return %sum, %max : i32, i32
}

func.func @main() {
  %k4 = arith.constant 4 : i32
  %src = memref.alloc() : memref<14xi32>
  %src_any = memref.cast %src : memref<14xi32> to memref<?xi32>
  func.call @fill(%src_any, %k4) : (memref<?xi32>, i32) -> ()
  %sum, %max = func.call @kernel(%src) : (memref<14xi32>) -> (i32, i32)
  vector.print %sum : i32
  vector.print %max : i32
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
