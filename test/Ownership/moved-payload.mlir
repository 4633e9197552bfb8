// A buffer moves out of an async value and on to the caller. The mark keeps a
// second run from giving it a hold as well.
// RUN: tenure-opt %s --tenure-dealloc | FileCheck %s --implicit-check-not=tenure.hold

// CHECK: func private @receive({{.*}} attributes {tenure.deallocated}
func.func private @receive() -> memref<f32> {
  %token, %value = async.execute -> !async.value<memref<f32>> {
    %made = memref.alloc() : memref<f32>
    async.yield %made : memref<f32>
  }
  %received = async.await %value : !async.value<memref<f32>>
  return %received : memref<f32>
}
