// RUN: tenure-opt %s --tenure-plan-memory | FileCheck %s

// A chain that ends in an accumulator which nobody reads goes whole.
// CHECK-LABEL: func @chain
// CHECK-NEXT: return
func.func @chain(%in: memref<4096xf32>) {
  %copy = memref.alloc() : memref<4096xf32>
  memref.copy %in, %copy : memref<4096xf32> to memref<4096xf32>
  %sum = memref.alloc() : memref<f32>
  affine.for %i = 0 to 4096 {
    %x = affine.load %copy[%i] : memref<4096xf32>
    %old = affine.load %sum[] : memref<f32>
    %new = arith.addf %old, %x : f32
    affine.store %new, %sum[] : memref<f32>
  }
  memref.dealloc %copy : memref<4096xf32>
  return
}

// Only the store goes from a loop that also does something else.
// CHECK-LABEL: func @beside_a_print
// CHECK-NEXT: affine.for
// CHECK-NEXT: vector.print
// CHECK-NEXT: }
func.func @beside_a_print(%x: f32) {
  %unread = memref.alloc() : memref<4096xf32>
  affine.for %i = 0 to 4096 {
    affine.store %x, %unread[%i] : memref<4096xf32>
    vector.print %x : f32
  }
  return
}

func.func private @unknown(memref<4096xf32>)

// CHECK-LABEL: func @seen_by_a_callee
// CHECK: linalg.fill
func.func @seen_by_a_callee(%x: f32) {
  %buffer = memref.alloc() : memref<4096xf32>
  linalg.fill ins(%x : f32) outs(%buffer : memref<4096xf32>)
  call @unknown(%buffer) : (memref<4096xf32>) -> ()
  return
}

// CHECK-LABEL: func @seen_through_its_address
// CHECK: linalg.fill
func.func @seen_through_its_address(%x: f32) -> index {
  %buffer = memref.alloc() : memref<4096xf32>
  linalg.fill ins(%x : f32) outs(%buffer : memref<4096xf32>)
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<4096xf32> -> index
  return %address : index
}
