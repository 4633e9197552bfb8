// A clearing loop precedes a tiled update with a stepped inner loop; no tile may clear what another
// has updated.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 3223

func.func @kernel(%board: memref<6x5xi32>, %weights: memref<3x5xi32>) {
  %k2 = arith.constant 2 : i32
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 5 {
      affine.store %k2, %board[%i, %j] : memref<6x5xi32>
    }
  }
  affine.for %band = 0 to 2 {
    affine.for %col = 0 to 5 step 2 {
      affine.for %r = 0 to 3 {
        %k = affine.load %weights[%r, %col] : memref<3x5xi32>
        %v = affine.load %board[%band * 3 + %r, %col] : memref<6x5xi32>
        %w = arith.addi %v, %k : i32
        affine.store %w, %board[%band * 3 + %r, %col] : memref<6x5xi32>
      }
    }
  }
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %k3 = arith.constant 3 : i32
  %board = memref.alloc() : memref<6x5xi32>
  %board_any = memref.cast %board : memref<6x5xi32> to memref<?x?xi32>
  func.call @fill2(%board_any, %k1) : (memref<?x?xi32>, i32) -> ()
  %weights = memref.alloc() : memref<3x5xi32>
  %weights_any = memref.cast %weights : memref<3x5xi32> to memref<?x?xi32>
  func.call @fill2(%weights_any, %k3) : (memref<?x?xi32>, i32) -> ()
  func.call @kernel(%board, %weights) : (memref<6x5xi32>, memref<3x5xi32>) -> ()
  func.call @show2(%board_any) : (memref<?x?xi32>) -> ()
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
