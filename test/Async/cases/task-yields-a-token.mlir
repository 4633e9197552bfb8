// A task starts another and yields that task's token as its own result.
// RUN: %run_checked %s %t
// CHECK: 37

func.func @main() {
  %k37 = arith.constant 37 : i32
  %cell = memref.alloca() : memref<i32>
  %t, %outer = async.execute -> !async.value<!async.token> {
    %inner = async.execute {
      memref.store %k37, %cell[] : memref<i32>
      async.yield
    }
    async.yield %inner : !async.token
  }
  %token = async.await %outer : !async.value<!async.token>
  func.call @spin() : () -> ()
  async.await %token : !async.token
  %v = memref.load %cell[] : memref<i32>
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
