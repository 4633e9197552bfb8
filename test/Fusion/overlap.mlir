// Arguments that may overlap, also in part.

// RUN: tenure-opt %s --tenure-fuse | FileCheck %s
// RUN: tenure run %s -O0 | FileCheck %s --check-prefix=RESULT
// RUN: tenure run %s | FileCheck %s --check-prefix=RESULT

!part = memref<8xi32, strided<[?], offset: ?>>

// CHECK-LABEL: func private @double.distinct(
// CHECK-NOT: memref.alloc
// CHECK-LABEL: func private @double.overlapping(
// CHECK-SAME: tenure.plain
// CHECK: memref.alloc
// CHECK-LABEL: func @double(
// CHECK: scf.if
// CHECK-NEXT: call @double.distinct
// CHECK-NEXT: else
// CHECK-NEXT: call @double.overlapping
func.func @double(%from: !part, %to: !part) {
  %t = memref.alloc() : memref<8xi32>
  linalg.add ins(%from, %from : !part, !part) outs(%t : memref<8xi32>)
  memref.copy %t, %to : memref<8xi32> to !part
  return
}

// Every call passes different buffers, so no test is needed.
// CHECK-LABEL: func private @known_apart(
// CHECK-NOT: {{scf.if|memref.alloc}}
// CHECK: return
func.func private @known_apart(%from: memref<16xi32>, %to: memref<16xi32>) {
  %t = memref.alloc() : memref<16xi32>
  memref.copy %from, %t : memref<16xi32> to memref<16xi32>
  memref.copy %t, %to : memref<16xi32> to memref<16xi32>
  return
}

memref.global "private" constant @numbers : memref<16xi32> =
    dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]>

func.func private @try(%to_start: index, %to_step: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %numbers = memref.get_global @numbers : memref<16xi32>
  %all = memref.alloc() : memref<16xi32>
  call @known_apart(%numbers, %all) : (memref<16xi32>, memref<16xi32>) -> ()
  %from = memref.subview %all[%c0] [8] [%c1] : memref<16xi32> to !part
  %to = memref.subview %all[%to_start] [8] [%to_step] : memref<16xi32> to !part
  call @double(%from, %to) : (!part, !part) -> ()
  %v = vector.load %all[%c0] : memref<16xi32>, vector<16xi32>
  vector.print %v : vector<16xi32>
  return
}

// Adjacent; sharing one element; and running backwards into the source.
// RESULT: ( 0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 4, 6, 8, 10, 12, 14 )
// RESULT: ( 0, 1, 2, 3, 4, 5, 6, 0, 2, 4, 6, 8, 10, 12, 14, 15 )
// RESULT: ( 0, 14, 12, 10, 8, 6, 4, 2, 0, 9, 10, 11, 12, 13, 14, 15 )
func.func @main() {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %back = arith.constant -1 : index
  call @try(%c8, %c1) : (index, index) -> ()
  call @try(%c7, %c1) : (index, index) -> ()
  call @try(%c8, %back) : (index, index) -> ()
  return
}
