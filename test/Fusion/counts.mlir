// What fusion saves, counted at run time: two temporaries of 4 MB become a window
// of three rows. Building at -O0 keeps the other passes out of the count.

// RUN: %count %s -O0 --threads 1 2>&1 | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: tenure-opt %s --tenure-fuse -o %t.mlir
// RUN: %count %t.mlir -O0 --threads 1 2>&1 | FileCheck %s --check-prefixes=CHECK,FUSED

// CHECK: 1996000
// PLAIN: buffers: allocated=2 {{.*}} live=0
// PLAIN-NEXT: peak bytes: 80{{.....}}{{$}}
// FUSED: buffers: allocated=1 {{.*}} live=0
// FUSED-NEXT: peak bytes: 12{{...}}{{$}}

!grid = memref<1000x1000xi32>

func.func @main() {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %rows = memref.alloc() : !grid
  %slopes = memref.alloc() : !grid
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to 1000 {
      %row = arith.index_cast %i : index to i32
      %triple = arith.muli %row, %three : i32
      %same = arith.divsi %triple, %three : i32
      affine.store %same, %rows[%i, %j] : !grid
    }
  }
  affine.for %i = 1 to 999 {
    affine.for %j = 0 to 1000 {
      %up = affine.load %rows[%i - 1, %j] : !grid
      %down = affine.load %rows[%i + 1, %j] : !grid
      %slope = arith.subi %down, %up : i32
      affine.store %slope, %slopes[%i, %j] : !grid
    }
  }
  %sum = affine.for %i = 1 to 999 iter_args(%outer = %zero) -> i32 {
    %row = affine.for %j = 0 to 1000 iter_args(%inner = %outer) -> i32 {
      %slope = affine.load %slopes[%i, %j] : !grid
      %next = arith.addi %inner, %slope : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  vector.print %sum : i32
  return
}
