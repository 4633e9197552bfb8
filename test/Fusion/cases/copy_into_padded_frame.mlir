// Padding: fill a frame, copy the picture into a subview of it, then read the whole frame.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 12230

func.func @kernel(%picture: memref<3x4xi32>, %dst: memref<5x7xi32>) {
  %k2 = arith.constant 2 : i32
  %k9 = arith.constant 9 : i32
  %frame = memref.alloc() : memref<5x7xi32>
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 7 {
      affine.store %k9, %frame[%i, %j] : memref<5x7xi32>
    }
  }
  %inner = memref.subview %frame[1, 2] [3, 4] [1, 1] : memref<5x7xi32> to memref<3x4xi32, strided<[7, 1], offset: 9>>
  memref.copy %picture, %inner : memref<3x4xi32> to memref<3x4xi32, strided<[7, 1], offset: 9>>
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 7 {
      %v = affine.load %frame[%i, %j] : memref<5x7xi32>
      %w = arith.muli %v, %k2 : i32
      affine.store %w, %dst[%i, %j] : memref<5x7xi32>
    }
  }
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %k5 = arith.constant 5 : i32
  %picture = memref.alloc() : memref<3x4xi32>
  %picture_any = memref.cast %picture : memref<3x4xi32> to memref<?x?xi32>
  func.call @fill2(%picture_any, %k5) : (memref<?x?xi32>, i32) -> ()
  %dst = memref.alloc() : memref<5x7xi32>
  %dst_any = memref.cast %dst : memref<5x7xi32> to memref<?x?xi32>
  func.call @fill2(%dst_any, %k1) : (memref<?x?xi32>, i32) -> ()
  func.call @kernel(%picture, %dst) : (memref<3x4xi32>, memref<5x7xi32>) -> ()
  func.call @show2(%dst_any) : (memref<?x?xi32>) -> ()
  return
}

func.func private @fill2(%m: memref<?x?xi32>, %seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k13 = arith.constant 13 : i32
  %rows = memref.dim %m, %c0 : memref<?x?xi32>
  %cols = memref.dim %m, %c1 : memref<?x?xi32>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %cols step %c1 {
      %row = arith.muli %i, %cols : index
      %at = arith.addi %row, %j : index
      %k = arith.index_cast %at : index to i32
      %a = arith.muli %k, %seed : i32
      %b = arith.remui %a, %k13 : i32
      %v = arith.addi %b, %seed : i32
      memref.store %v, %m[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

// Prints the sum of the elements, each weighted by its row-major position from 1.
func.func private @show2(%m: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %rows = memref.dim %m, %c0 : memref<?x?xi32>
  %cols = memref.dim %m, %c1 : memref<?x?xi32>
  %n = arith.muli %rows, %cols : index
  %sum = scf.for %at = %c0 to %n step %c1 iter_args(%acc = %k0) -> i32 {
    %i = arith.divui %at, %cols : index
    %j = arith.remui %at, %cols : index
    %k = arith.index_cast %at : index to i32
    %w = arith.addi %k, %k1 : i32
    %v = memref.load %m[%i, %j] : memref<?x?xi32>
    %p = arith.muli %v, %w : i32
    %next = arith.addi %acc, %p : i32
    scf.yield %next : i32
  }
  vector.print %sum : i32
  return
}
