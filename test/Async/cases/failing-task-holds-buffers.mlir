// A task fails an assertion while it owns two buffers; both are freed, and a later run of it
// succeeds.
// RUN: %run_checked %s %t
// CHECK: 1
// CHECK: 0
// CHECK: 12

func.func @attempt(%x: i32) -> !async.value<memref<8xi32>> {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %done, %result = async.execute -> !async.value<memref<8xi32>> {
    %scratch = memref.alloc() : memref<8xi32>
    %out = memref.alloc() : memref<8xi32>
    memref.store %x, %scratch[%c0] : memref<8xi32>
    %fine = arith.cmpi sgt, %x, %k0 : i32
    cf.assert %fine, "positive input"
    %v = memref.load %scratch[%c0] : memref<8xi32>
    memref.store %v, %out[%c0] : memref<8xi32>
    async.yield %out : memref<8xi32>
  }
  return %result : !async.value<memref<8xi32>>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k12 = arith.constant 12 : i32
  %bad = func.call @attempt(%k0) : (i32) -> !async.value<memref<8xi32>>
  async.runtime.await %bad : !async.value<memref<8xi32>>
  %e0 = async.runtime.is_error %bad : !async.value<memref<8xi32>>
  vector.print %e0 : i1
  %good = func.call @attempt(%k12) : (i32) -> !async.value<memref<8xi32>>
  async.runtime.await %good : !async.value<memref<8xi32>>
  %e1 = async.runtime.is_error %good : !async.value<memref<8xi32>>
  vector.print %e1 : i1
  %m = async.await %good : !async.value<memref<8xi32>>
  %v = memref.load %m[%c0] : memref<8xi32>
  vector.print %v : i32
  return
}
