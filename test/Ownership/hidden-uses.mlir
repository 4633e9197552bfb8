// A buffer outlives the uses that do not go through a memref.
// RUN: %dealloc %s | FileCheck %s --implicit-check-not=memref.dealloc

// CHECK-LABEL: func @address_passed_on
// CHECK: "later"
// CHECK-NEXT: memref.dealloc
func.func @address_passed_on() {
  %m = memref.alloc() : memref<4xf32>
  %p = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  %q = arith.index_cast %p : index to i64
  "remember"(%q) : (i64) -> ()
  cf.br ^next
^next:
  "later"() : () -> ()
  return
}

// CHECK-LABEL: func @address_only_compared
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK-NEXT: memref.dealloc
func.func @address_only_compared(%limit: index) -> i1 {
  %m = memref.alloc() : memref<4xf32>
  %p = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  %below = arith.cmpi ult, %p, %limit : index
  return %below : i1
}

func.func private @address_of(%m: memref<4xf32>) -> index {
  %p = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  return %p : index
}

// CHECK-LABEL: func @address_from_callee
// CHECK: "peek"
// CHECK-NEXT: memref.dealloc
func.func @address_from_callee() {
  %m = memref.alloc() : memref<4xf32>
  %p = call @address_of(%m) : (memref<4xf32>) -> index
  "peek"(%p) : (index) -> ()
  return
}

// CHECK-LABEL: func @tensor_view
// CHECK: tensor.extract
// CHECK-NEXT: memref.dealloc
func.func @tensor_view(%i: index) -> f32 {
  %m = memref.alloc() : memref<4xf32>
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %x = tensor.extract %t[%i] : tensor<4xf32>
  return %x : f32
}

// CHECK-LABEL: func @tensor_view_returned
func.func @tensor_view_returned() -> tensor<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  // expected-warning @below {{a buffer is never freed: its uses cannot be followed beyond this 'bufferization.to_tensor'}}
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %t : tensor<4xf32>
}

// CHECK-LABEL: func @dma
// CHECK: memref.dma_wait
// CHECK-NEXT: memref.dealloc
func.func @dma(%to: memref<4xf32, 1>, %tag: memref<1xi32>, %i: index, %n: index) {
  %from = memref.alloc() : memref<4xf32>
  memref.dma_start %from[%i], %to[%i], %n, %tag[%i] : memref<4xf32>, memref<4xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%i], %n : memref<1xi32>
  return
}

// CHECK-LABEL: func @gpu
// CHECK: gpu.wait [
// CHECK-DAG: gpu.dealloc %memref
// CHECK-DAG: memref.dealloc %alloc
func.func @gpu() {
  %host = memref.alloc() : memref<4xf32>
  %device = gpu.alloc () : memref<4xf32>
  %start = gpu.wait async
  %done = gpu.memcpy async [%start] %device, %host : memref<4xf32>, memref<4xf32>
  gpu.wait [%done]
  return
}

// What an unknown region yields may be the op's result.
// CHECK-LABEL: func @unknown_region
// CHECK: "use"
// CHECK-NEXT: memref.dealloc
func.func @unknown_region() {
  %outer = memref.alloc() : memref<f32>
  %r = "wrap"() ({
    "give"(%outer) : (memref<f32>) -> ()
  }, {
    %inner = memref.alloc() : memref<f32>
    // expected-warning @below {{a buffer is never freed}}
    "give"(%inner) : (memref<f32>) -> ()
  }) : () -> memref<f32>
  "use"(%r) : (memref<f32>) -> ()
  return
}
