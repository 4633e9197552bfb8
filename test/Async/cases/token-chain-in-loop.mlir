// A loop carries a token, and each trip's task depends on the one before.
// RUN: %run_checked %s %t
// CHECK: 1234

func.func @main() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %k0 = arith.constant 0 : i32
  %k10 = arith.constant 10 : i32
  %digits = memref.alloca() : memref<i32>
  memref.store %k0, %digits[] : memref<i32>
  %first = async.execute {
    async.yield
  }
  %last = scf.for %i = %c1 to %c5 step %c1 iter_args(%previous = %first) -> !async.token {
    %next = async.execute [%previous] {
      %k = arith.index_cast %i : index to i32
      %v = memref.load %digits[] : memref<i32>
      %s = arith.muli %v, %k10 : i32
      %w = arith.addi %s, %k : i32
      memref.store %w, %digits[] : memref<i32>
      async.yield
    }
    scf.yield %next : !async.token
  }
  async.await %last : !async.token
  %r = memref.load %digits[] : memref<i32>
  vector.print %r : i32
  return
}
