// RUN: tenure-opt %s --tenure-async-to-coro --split-input-file --allow-unregistered-dialect \
// RUN:   --verify-diagnostics | FileCheck %s

// A task suspends at once, and has a way out of its own for each outcome.
// CHECK-LABEL: func.func @start(
// CHECK:         call @start.task0(%arg0, %arg1)
// CHECK-LABEL: func.func private @start.task0(
// CHECK-SAME:      tenure.dependencies = 1
// CHECK:         %[[TOKEN:.*]] = async.runtime.create : !async.token
// CHECK:         async.runtime.resume
// CHECK-NEXT:    async.coro.suspend %{{.*}}, ^[[SUSPEND:.*]], ^{{.*}}, ^[[DESTROY:.*]]
// CHECK:         async.runtime.await_and_resume %arg0
// CHECK-NEXT:    async.coro.suspend %{{.*}}, ^[[SUSPEND]], ^{{.*}}, ^[[DESTROY]]
// CHECK:         async.runtime.is_error %arg0 {tenure.propagates}
// CHECK-NEXT:    cf.cond_br %{{.*}}, ^[[FAILED:.*]], ^
// CHECK:         cf.cond_br %arg1, ^{{.*}}, ^[[FAILED]] {tenure.assert = "wanted"}
// CHECK:         async.runtime.set_available %[[TOKEN]]
// CHECK-NEXT:    cf.br ^[[CLEANUP:.*]]
// CHECK:       ^[[DESTROY]]:
// CHECK-NEXT:    async.runtime.set_error %[[TOKEN]]
// CHECK-NEXT:    async.coro.free
// CHECK:       ^[[CLEANUP]]:
// CHECK-NEXT:    async.coro.free
// CHECK:       ^[[FAILED]]:
// CHECK-NEXT:    async.runtime.set_error %[[TOKEN]]
// CHECK-NEXT:    async.coro.free
// CHECK:       ^[[SUSPEND]]:
// CHECK-NEXT:    async.coro.end
// CHECK-NEXT:    return %[[TOKEN]]
func.func @start(%after: !async.token, %fine: i1) {
  %done = async.execute [%after] {
    cf.assert %fine, "wanted"
    async.yield
  }
  return
}

// -----

// Only the loop around the await loses its structure.
// CHECK-LABEL: func.func @loops(
// CHECK-NOT:     scf.for
// CHECK:         async.coro.suspend
// CHECK:         affine.for
// CHECK-NOT:     scf.for
async.func @loops(%token: !async.token, %buffer: memref<8x8xf32>, %x: f32) -> !async.token {
  affine.for %i = 0 to 8 {
    async.await %token : !async.token
    affine.for %j = 0 to 8 {
      affine.store %x, %buffer[%i, %j] : memref<8x8xf32>
    }
  }
  return
}

// -----

// An await in a region of unknown meaning blocks.
// CHECK-LABEL: func.func @unknown(
// CHECK:         "test.region"
// CHECK-NEXT:      async.runtime.await
async.func @unknown(%token: !async.token) -> !async.token {
  "test.region"() ({
    // expected-warning @below {{a failure here ends the program, not the task: 'test.region'}}
    async.await %token : !async.token
    "test.end"() : () -> ()
  }) : () -> ()
  return
}

// -----

// Tensors pass through, and a task's name avoids those in use.
// CHECK-LABEL: func.func @tensors(
// CHECK:         call @tensors.task0_0(
func.func private @tensors.task0()
func.func @tensors(%x: tensor<4xf32>) -> tensor<4xf32> {
  %done, %value = async.execute -> !async.value<tensor<4xf32>> {
    async.yield %x : tensor<4xf32>
  }
  %y = async.await %value : !async.value<tensor<4xf32>>
  return %y : tensor<4xf32>
}
