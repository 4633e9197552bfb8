// A nest writes A and C, some op uses C or A, and a second nest reads A. The two
// stay apart, with the op between them, even when cost does not count.

// RUN: tenure-opt %s --allow-unregistered-dialect --tenure-fuse | FileCheck %s
// RUN: tenure-opt %s --allow-unregistered-dialect --tenure-fuse=maximal | FileCheck %s
// RUN: tenure-opt %s --allow-unregistered-dialect --tenure-fuse --remarks-filter-missed=fusion \
// RUN:   -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY

// WHY-COUNT-6: an op between them frees or uses a buffer that the first touches

!row = memref<64xf32>
func.func private @use(!row)

// CHECK-LABEL: func @free_between(
// CHECK: affine.for
// CHECK: }
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: affine.for
func.func @free_between(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}, %x: f32) {
  %a = memref.alloc() : !row
  %c = memref.alloc() : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : !row
    affine.store %v, %a[%i] : !row
    affine.store %x, %c[%i] : !row
  }
  memref.dealloc %c : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %out[%i] : !row
  }
  return
}

// CHECK-LABEL: func @call_on_c_between(
// CHECK: affine.for
// CHECK: }
// CHECK-NEXT: call @use
// CHECK-NEXT: affine.for
func.func @call_on_c_between(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}, %x: f32) {
  %a = memref.alloc() : !row
  %c = memref.alloc() : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : !row
    affine.store %v, %a[%i] : !row
    affine.store %x, %c[%i] : !row
  }
  func.call @use(%c) : (!row) -> ()
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %out[%i] : !row
  }
  return
}

// CHECK-LABEL: func @store_to_c_between(
// CHECK: affine.for
// CHECK: }
// CHECK-NEXT: affine.store
// CHECK-NEXT: affine.for
func.func @store_to_c_between(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}, %x: f32) {
  %a = memref.alloc() : !row
  %c = memref.alloc() : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : !row
    affine.store %v, %a[%i] : !row
    affine.store %x, %c[%i] : !row
  }
  affine.store %x, %c[3] : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %out[%i] : !row
  }
  return
}

// CHECK-LABEL: func @unregistered_op_on_c_between(
// CHECK: affine.for
// CHECK: }
// CHECK-NEXT: "other.op"
// CHECK-NEXT: affine.for
func.func @unregistered_op_on_c_between(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}, %x: f32) {
  %a = memref.alloc() : !row
  %c = memref.alloc() : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : !row
    affine.store %v, %a[%i] : !row
    affine.store %x, %c[%i] : !row
  }
  "other.op"(%c) : (!row) -> ()
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %out[%i] : !row
  }
  return
}

// CHECK-LABEL: func @call_on_a_between(
// CHECK: affine.for
// CHECK: }
// CHECK-NEXT: call @use
// CHECK-NEXT: affine.for
func.func @call_on_a_between(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}, %x: f32) {
  %a = memref.alloc() : !row
  %c = memref.alloc() : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : !row
    affine.store %v, %a[%i] : !row
    affine.store %x, %c[%i] : !row
  }
  func.call @use(%a) : (!row) -> ()
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %out[%i] : !row
  }
  return
}

// CHECK-LABEL: func @store_to_a_between(
// CHECK: affine.for
// CHECK: }
// CHECK-NEXT: affine.store
// CHECK-NEXT: affine.for
func.func @store_to_a_between(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}, %x: f32) {
  %a = memref.alloc() : !row
  %c = memref.alloc() : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : !row
    affine.store %v, %a[%i] : !row
    affine.store %x, %c[%i] : !row
  }
  affine.store %x, %a[3] : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %out[%i] : !row
  }
  return
}

// CHECK-LABEL: func @unregistered_op_on_a_between(
// CHECK: affine.for
// CHECK: }
// CHECK-NEXT: "other.op"
// CHECK-NEXT: affine.for
func.func @unregistered_op_on_a_between(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}, %x: f32) {
  %a = memref.alloc() : !row
  %c = memref.alloc() : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : !row
    affine.store %v, %a[%i] : !row
    affine.store %x, %c[%i] : !row
  }
  "other.op"(%a) : (!row) -> ()
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %out[%i] : !row
  }
  return
}

// The same nests do fuse when the op has nothing to do with them.
// CHECK-LABEL: func @free_of_another_buffer_between(
// CHECK: memref.dealloc
// CHECK: affine.for
// CHECK-NOT: affine.for
func.func @free_of_another_buffer_between(%in: !row {llvm.noalias}, %out: !row {llvm.noalias}, %x: f32) {
  %a = memref.alloc() : !row
  %c = memref.alloc() : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : !row
    affine.store %v, %a[%i] : !row
    affine.store %x, %c[%i] : !row
  }
  %other = memref.alloc() : !row
  memref.dealloc %other : !row
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %out[%i] : !row
  }
  return
}
