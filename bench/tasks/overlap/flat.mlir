// Sixteen long tasks from one loop, after many that take no time.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %n = arith.constant 1016 : index
  %out = memref.alloc(%n) : memref<?xi64>
  %group = async.create_group %n : !async.group
  scf.for %i = %c0 to %n step %c1 {
    %token = async.execute {
      %k = arith.index_cast %i : index to i64
      %left = arith.subi %n, %i : index
      %long = arith.cmpi ule, %left, %c16 : index
      %v = scf.if %long -> i64 {
        %w = func.call @work(%k) : (i64) -> i64
        scf.yield %w : i64
      } else {
        scf.yield %k : i64
      }
      memref.store %v, %out[%i] : memref<?xi64>
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
  }
  async.await_all %group
  %result = call @sum(%out) : (memref<?xi64>) -> i64
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
