// The temporary costs nothing when the arguments are apart, and keeps the result
// right when they are the same.

// RUN: tenure-opt %s --tenure-dealloc --tenure-plan-memory -o %t.mlir
// RUN: %count %t.mlir -O0 -e apart --threads 1 2>&1 | FileCheck %s --check-prefixes=CHECK,APART
// RUN: %count %t.mlir -O0 -e same --threads 1 2>&1 | FileCheck %s --check-prefixes=CHECK,SAME

// CHECK: 7
// CHECK-NEXT: buffers: {{.*}} live=0
// APART-NEXT: peak bytes: {{.?.$}}
// SAME-NEXT: peak bytes: 40{{....$}}

!row = memref<100000xi32>
memref.global @first : !row = uninitialized
memref.global @second : !row = uninitialized

func.func private @reverse(%from: !row, %to: !row) {
  %reversed = memref.alloc() : !row
  affine.for %i = 0 to 100000 {
    %x = affine.load %from[99999 - %i] : !row
    affine.store %x, %reversed[%i] : !row
  }
  memref.copy %reversed, %to : !row to !row
  return
}

func.func private @try(%from: !row, %to: !row) {
  affine.for %i = 0 to 100000 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %from[%i] : !row
  }
  call @reverse(%from, %to) : (!row, !row) -> ()
  %x = affine.load %to[99992] : !row
  vector.print %x : i32
  return
}

func.func @apart() {
  %first = memref.get_global @first : !row
  %second = memref.get_global @second : !row
  call @try(%first, %second) : (!row, !row) -> ()
  return
}

func.func @same() {
  %first = memref.get_global @first : !row
  call @try(%first, %first) : (!row, !row) -> ()
  return
}
