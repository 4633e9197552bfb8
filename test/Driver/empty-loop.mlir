// Stock's folding makes invalid IR of a loop inside one that never runs.
// RUN: tenure run %s | FileCheck %s
// RUN: tenure run %s -O0 | FileCheck %s
// CHECK: 3

func.func @main() {
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : i32
  %cell = memref.alloca() : memref<i32>
  affine.store %three, %cell[] : memref<i32>
  affine.for %i = 1 to %zero {
    affine.for %j = 0 to min affine_map<(i) -> (2, i + 1)>(%i) {
      %old = affine.load %cell[] : memref<i32>
      %new = arith.addi %old, %old : i32
      affine.store %new, %cell[] : memref<i32>
    }
  }
  %result = affine.load %cell[] : memref<i32>
  vector.print %result : i32
  return
}
