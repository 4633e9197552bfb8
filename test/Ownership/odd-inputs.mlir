// Valid IR of unusual shapes stays valid, and a second run leaves it alone.
// RUN: %dealloc %s | FileCheck %s

// Outside a function there is no lifetime to end.
// CHECK: memref.alloc
// CHECK-NEXT: "use"
// CHECK-NEXT: module @inner
// CHECK: memref.dealloc
%top = memref.alloc() : memref<f32>
"use"(%top) : (memref<f32>) -> ()
module @inner {
  func.func @f() {
    %m = memref.alloc() : memref<f32>
    "empty"(%m) ({}, { ^bb0: }) : (memref<f32>) -> ()
    return
  }
}

// -----

// CHECK-LABEL: func @graph_region
// CHECK: memref.dealloc %alloc :
func.func @graph_region() {
  %m = memref.alloc() : memref<f32>
  builtin.module {
    "use"(%later) : (memref<f32>) -> ()
    %later = memref.alloc() : memref<f32>
  }
  "use"(%m) : (memref<f32>) -> ()
  return
}

// -----

// CHECK-LABEL: func @unknown_branch
// CHECK: "use"
// CHECK-NEXT: memref.dealloc
func.func @unknown_branch() {
  %passed = memref.alloc() : memref<f32>
  %kept = memref.alloc() : memref<f32>
  // expected-warning @below {{a buffer is never freed}}
  "jump"(%passed)[^one, ^two] : (memref<f32>) -> ()
^one(%m: memref<f32>):
  "use"(%kept, %m) : (memref<f32>, memref<f32>) -> ()
  cf.br ^two
^two:
  return
}

// -----

// CHECK-LABEL: func @never_ends
// CHECK: cf.br ^bb1(
// CHECK: memref.dealloc
func.func @never_ends() {
  %first = memref.alloc() : memref<f32>
  cf.br ^loop(%first : memref<f32>)
^loop(%m: memref<f32>):
  %next = bufferization.clone %m : memref<f32> to memref<f32>
  cf.br ^loop(%next : memref<f32>)
}

// -----

// CHECK-LABEL: func @kernel_launch
// CHECK: gpu.launch
// CHECK: memref.dealloc %[[INNER:.*]] :
// CHECK: gpu.terminator
// CHECK: memref.dealloc %alloc :
func.func @kernel_launch(%n: index) {
  %m = memref.alloc() : memref<f32>
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    %inner = bufferization.clone %m : memref<f32> to memref<f32>
    gpu.terminator
  }
  return
}

// -----

// CHECK-LABEL: func @runtime_value
// CHECK: tenure.attach
// CHECK: tenure.attached
func.func @runtime_value() {
  %value = async.runtime.create : !async.value<memref<f32>>
  %m = memref.alloc() : memref<f32>
  async.runtime.store %m, %value : !async.value<memref<f32>>
  async.runtime.set_available %value : !async.value<memref<f32>>
  %back = async.runtime.load %value : !async.value<memref<f32>>
  "use"(%back) : (memref<f32>) -> ()
  return
}

// -----

func.func private @start(memref<f32>) -> !async.token

// CHECK-LABEL: func @external_task_not_awaited
// CHECK: call @start
// CHECK: async.execute
// CHECK-NEXT: async.runtime.await
// CHECK-NEXT: tenure.keep
func.func @external_task_not_awaited() {
  %m = memref.alloc() : memref<f32>
  %t = call @start(%m) : (memref<f32>) -> !async.token
  return
}

// CHECK-LABEL: func @public_task(
// CHECK: async.call @public_task_body
// CHECK: tenure.give_away
async.func @public_task(%m: memref<f32>) -> (!async.token, !async.value<memref<f32>>) {
  return %m : memref<f32>
}

// CHECK-LABEL: func @calls_public_task
// CHECK: async.call @public_task_body
func.func @calls_public_task() {
  %m = memref.alloc() : memref<f32>
  %t, %v = async.call @public_task(%m) : (memref<f32>) -> (!async.token, !async.value<memref<f32>>)
  return
}

// -----

// CHECK-LABEL: func @unranked_view
// CHECK: %[[BASE:.*]] = memref.reinterpret_cast %{{.*}} : memref<*xf32> to memref<f32>
// CHECK-NEXT: memref.dealloc %[[BASE]]
func.func @unranked_view() {
  %r = memref.alloca_scope -> memref<*xf32> {
    %m = memref.alloc() : memref<4xf32>
    %v = memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
    %u = memref.cast %v : memref<2xf32, strided<[1], offset: 1>> to memref<*xf32>
    memref.alloca_scope.return %u : memref<*xf32>
  }
  return
}
