// Two coupled grids, stepped three times: the consumer's domain is narrower than the producer's,
// whose extra column must still be written.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 28434
// CHECK-NEXT: 3782

func.func @step(%flow: memref<5x5xi32>, %level: memref<5x5xi32>) {
  affine.for %t = 0 to 3 {
    affine.for %i = 1 to 5 {
      affine.for %j = 0 to 5 {
        %f = affine.load %flow[%i, %j] : memref<5x5xi32>
        %here = affine.load %level[%i, %j] : memref<5x5xi32>
        %above = affine.load %level[%i - 1, %j] : memref<5x5xi32>
        %s = arith.addi %here, %above : i32
        %w = arith.addi %f, %s : i32
        affine.store %w, %flow[%i, %j] : memref<5x5xi32>
      }
    }
    affine.for %i = 0 to 4 {
      affine.for %j = 0 to 4 {
        %l = affine.load %level[%i, %j] : memref<5x5xi32>
        %below = affine.load %flow[%i + 1, %j] : memref<5x5xi32>
        %here = affine.load %flow[%i, %j] : memref<5x5xi32>
        %d = arith.subi %below, %here : i32
        %w = arith.addi %l, %d : i32
        affine.store %w, %level[%i, %j] : memref<5x5xi32>
      }
    }
  }
  return
}

func.func @main() {
  %k2 = arith.constant 2 : i32
  %k7 = arith.constant 7 : i32
  %flow = memref.alloc() : memref<5x5xi32>
  %flow_any = memref.cast %flow : memref<5x5xi32> to memref<?x?xi32>
  func.call @fill2(%flow_any, %k2) : (memref<?x?xi32>, i32) -> ()
  %level = memref.alloc() : memref<5x5xi32>
  %level_any = memref.cast %level : memref<5x5xi32> to memref<?x?xi32>
  func.call @fill2(%level_any, %k7) : (memref<?x?xi32>, i32) -> ()
  func.call @step(%flow, %level) : (memref<5x5xi32>, memref<5x5xi32>) -> ()
  func.call @show2(%flow_any) : (memref<?x?xi32>) -> ()
  func.call @show2(%level_any) : (memref<?x?xi32>) -> ()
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
