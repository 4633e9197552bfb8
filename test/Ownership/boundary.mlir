// Public and external functions keep MLIR's ABI, and calls inside do not copy.
// RUN: %dealloc %s | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=_body

func.func private @external(memref<f32>) -> memref<f32>

// CHECK-LABEL: func @result_of_external
// CHECK: %[[MINE:.*]] = memref.alloc
// CHECK-NEXT: %[[THEIRS:.*]] = call @external(%[[MINE]])
// CHECK-DAG: memref.dealloc %[[MINE]]
// CHECK-DAG: memref.dealloc %[[THEIRS]]
func.func @result_of_external() {
  %m = memref.alloc() : memref<f32>
  %r = call @external(%m) : (memref<f32>) -> memref<f32>
  return
}

// CHECK-LABEL: func @returned_twice
// CHECK: %[[FIRST:.*]] = memref.alloc
// CHECK: memref.copy %[[FIRST]], %[[SECOND:.*]] :
// CHECK-NEXT: return %[[FIRST]], %[[SECOND]]
func.func @returned_twice() -> (memref<f32>, memref<f32>) {
  %m = memref.alloc() : memref<f32>
  return %m, %m : memref<f32>, memref<f32>
}

// CHECK-LABEL: func @unranked
// CHECK: bufferization.clone
func.func @unranked(%m: memref<*xf32>) -> memref<*xf32> {
  return %m : memref<*xf32>
}

// CHECK-LABEL: func @column
// CHECK: memref.reinterpret_cast %{{.*}} to offset: [2], sizes: [3], strides: [4]
// CHECK-NEXT: memref.copy
func.func @column(%m: memref<3xi32, strided<[4], offset: 2>>) -> memref<3xi32, strided<[4], offset: 2>> {
  return %m : memref<3xi32, strided<[4], offset: 2>>
}

// Only callers outside get the copy.
// CHECK-LABEL: func @same(
// CHECK-SAME: llvm.emit_c_interface
// CHECK: call @same_body
// CHECK: memref.copy
// CHECK: func private @same_body(%arg0: memref<f32>) -> memref<f32>
func.func @same(%m: memref<f32>) -> memref<f32> attributes {llvm.emit_c_interface} {
  return %m : memref<f32>
}

// What keeps the ABI as it stands needs no wrapper.
// CHECK-LABEL: func @fresh
// CHECK-NEXT: memref.alloc
func.func @fresh() -> memref<f32> {
  %m = memref.alloc() : memref<f32>
  return %m : memref<f32>
}

// CHECK-LABEL: func @caller
// CHECK: %[[M:.*]] = call @fresh
// CHECK: call @same_body(%[[M]])
// CHECK-NEXT: "use"
// CHECK-NEXT: memref.dealloc %[[M]]
func.func @caller() {
  %m = call @fresh() : () -> memref<f32>
  %r = call @same(%m) : (memref<f32>) -> memref<f32>
  "use"(%r) : (memref<f32>) -> ()
  return
}

// -----

// A function whose address leaves the module keeps the ABI.
// CHECK-LABEL: func private @callback
// CHECK: memref.copy
func.func private @callback(%m: memref<f32>) -> memref<f32> {
  return %m : memref<f32>
}
func.func private @register((memref<f32>) -> memref<f32>)
func.func @setup() {
  %f = func.constant @callback : (memref<f32>) -> memref<f32>
  call @register(%f) : ((memref<f32>) -> memref<f32>) -> ()
  return
}

// -----

// The payload of a returned value is the caller's, and that of a value from
// outside is ours.
// CHECK-LABEL: func @gives_payload
// CHECK-NOT: tenure.attach
// CHECK-NOT: memref.dealloc
func.func @gives_payload() -> !async.value<memref<f32>> {
  %t, %v = async.execute -> !async.value<memref<f32>> {
    %m = memref.alloc() : memref<f32>
    async.yield %m : memref<f32>
  }
  return %v : !async.value<memref<f32>>
}

func.func private @produce() -> !async.value<memref<f32>>

// CHECK-LABEL: func @takes_payload
// CHECK: %[[M:.*]] = async.await
// CHECK-NEXT: memref.dealloc %[[M]]
func.func @takes_payload() {
  %v = call @produce() : () -> !async.value<memref<f32>>
  %m = async.await %v : !async.value<memref<f32>>
  return
}

// CHECK-LABEL: func @ignores_payload
// CHECK: async.execute
// CHECK: tenure.hold of
func.func @ignores_payload() {
  %v = call @produce() : () -> !async.value<memref<f32>>
  return
}
