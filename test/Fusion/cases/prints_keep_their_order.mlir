// Both loops print; everything the first prints comes before anything the second prints.

// RUN: tenure run %s | FileCheck %s --match-full-lines
// RUN: tenure-opt %s --tenure-fuse=maximal | tenure run -O0 - | FileCheck %s --match-full-lines

// CHECK: 4
// CHECK-NEXT: 8
// CHECK-NEXT: 12
// CHECK-NEXT: 400
// CHECK-NEXT: 800
// CHECK-NEXT: 1200

func.func @kernel(%src: memref<3xi32>) {
  %k100 = arith.constant 100 : i32
  %mid = memref.alloc() : memref<3xi32>
  affine.for %i = 0 to 3 {
    %v = affine.load %src[%i] : memref<3xi32>
    vector.print %v : i32
    %w = arith.muli %v, %k100 : i32
    affine.store %w, %mid[%i] : memref<3xi32>
  }
  affine.for %i = 0 to 3 {
    %v = affine.load %mid[%i] : memref<3xi32>
    vector.print %v : i32
  }
  return
}

func.func @main() {
  %k4 = arith.constant 4 : i32
  %src = memref.alloc() : memref<3xi32>
  %src_any = memref.cast %src : memref<3xi32> to memref<?xi32>
  func.call @fill(%src_any, %k4) : (memref<?xi32>, i32) -> ()
  func.call @kernel(%src) : (memref<3xi32>) -> ()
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
