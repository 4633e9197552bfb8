// A function returns one column of its argument as a strided view.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 10
// CHECK-NEXT: 9
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @third_column(%m: memref<3x4xi32>) -> memref<3xi32, strided<[4], offset: 2>> {
  %col = memref.subview %m[0, 2] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 2>>
  return %col : memref<3xi32, strided<[4], offset: 2>>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %k2 = arith.constant 2 : i32
  %k4 = arith.constant 4 : i32
  %grid = memref.alloc() : memref<3x4xi32>
  %grid_any = memref.cast %grid : memref<3x4xi32> to memref<?x?xi32>
  func.call @fill2(%grid_any, %k2) : (memref<?x?xi32>, i32) -> ()
  %col = func.call @third_column(%grid) : (memref<3x4xi32>) -> memref<3xi32, strided<[4], offset: 2>>
  %a = memref.load %col[%c0] : memref<3xi32, strided<[4], offset: 2>>
  %b = arith.addi %a, %k4 : i32
  vector.print %b : i32
  %c = memref.load %col[%c2] : memref<3xi32, strided<[4], offset: 2>>
  vector.print %c : i32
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
