// A tree of tasks, ten children per node and a million leaves; sums the leaf numbers.
// tasks: 1111110

async.func private @skynet(%base: i64, %size: i64) -> !async.value<i64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %ten = arith.constant 10 : i64
  %single = arith.cmpi eq, %size, %one : i64
  cf.cond_br %single, ^leaf, ^split
^leaf:
  return %base : i64
^split:
  %step = arith.divui %size, %ten : i64
  %parts = memref.alloc() : memref<10xi64>
  %group = async.create_group %c10 : !async.group
  scf.for %i = %c0 to %c10 step %c1 {
    %token = async.execute {
      %k = arith.index_cast %i : index to i64
      %offset = arith.muli %k, %step : i64
      %start = arith.addi %base, %offset : i64
      %f = async.call @skynet(%start, %step) : (i64, i64) -> !async.value<i64>
      %v = async.await %f : !async.value<i64>
      memref.store %v, %parts[%i] : memref<10xi64>
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
  }
  async.await_all %group
  %sum = scf.for %i = %c0 to %c10 step %c1 iter_args(%s = %zero) -> i64 {
    %v = memref.load %parts[%i] : memref<10xi64>
    %t = arith.addi %s, %v : i64
    scf.yield %t : i64
  }
  memref.dealloc %parts : memref<10xi64>
  return %sum : i64
}

func.func @main() {
  %zero = arith.constant 0 : i64
  %size = arith.constant 1000000 : i64
  %f = async.call @skynet(%zero, %size) : (i64, i64) -> !async.value<i64>
  %result = async.await %f : !async.value<i64>
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
