// A function starts a task that reads its local heap buffer and returns without waiting for it.
// RUN: %run_checked %s %t
// CHECK: 42

func.func @launch(%x: i32) -> !async.value<i32> {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xi32>
  memref.store %x, %m[%c0] : memref<4xi32>
  %done, %result = async.execute -> !async.value<i32> {
    func.call @spin() : () -> ()
    %v = memref.load %m[%c0] : memref<4xi32>
    %w = arith.addi %v, %v : i32
    async.yield %w : i32
  }
  return %result : !async.value<i32>
}

func.func @main() {
  %k21 = arith.constant 21 : i32
  %future = func.call @launch(%k21) : (i32) -> !async.value<i32>
  %v = async.await %future : !async.value<i32>
  vector.print %v : i32
  return
}

// Burns time, so that whoever does not wait for the caller gets ahead of it.
func.func private @spin() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c200000 = arith.constant 200000 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %k0, %cell[] : memref<i32>
  scf.for %i = %c0 to %c200000 step %c1 {
    %old = memref.atomic_rmw addi %k1, %cell[] : (i32, memref<i32>) -> i32
  }
  return
}
