// Latency: 100000 small parallel loops in a row, eight tasks of 16 elements each.
// tasks: 800000

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %n = arith.constant 128 : index
  %rounds = arith.constant 100000 : index
  %data = memref.alloc(%n) : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 {
    %k = arith.index_cast %i : index to i64
    memref.store %k, %data[%i] : memref<?xi64>
  }
  scf.for %round = %c0 to %rounds step %c1 {
    %group = async.create_group %c8 : !async.group
    scf.for %lo = %c0 to %n step %c16 {
      %token = async.execute {
        scf.for %k = %c0 to %c16 step %c1 {
          %i = arith.addi %lo, %k : index
          %old = memref.load %data[%i] : memref<?xi64>
          %new = func.call @mix(%old) : (i64) -> i64
          memref.store %new, %data[%i] : memref<?xi64>
        }
        async.yield
      }
      %rank = async.add_to_group %token, %group : !async.token
    }
    async.await_all %group
  }
  %result = call @sum(%data) : (memref<?xi64>) -> i64
  memref.dealloc %data : memref<?xi64>
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
