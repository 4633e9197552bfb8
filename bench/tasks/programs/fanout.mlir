// One loop starts a million independent tasks and waits for them as a group.
// tasks: 1000000

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000000 : index
  %out = memref.alloc(%n) : memref<?xi64>
  %group = async.create_group %n : !async.group
  scf.for %i = %c0 to %n step %c1 {
    %token = async.execute {
      %k = arith.index_cast %i : index to i64
      %v = func.call @mix(%k) : (i64) -> i64
      memref.store %v, %out[%i] : memref<?xi64>
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
  }
  async.await_all %group
  %result = call @sum(%out) : (memref<?xi64>) -> i64
  memref.dealloc %out : memref<?xi64>
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
