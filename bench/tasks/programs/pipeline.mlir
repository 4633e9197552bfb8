// Produce, transform and consume 300000 buffers; only the consumer runs in order.
// tasks: 900000

// Starts the three stages of items lo .. lo + n - 1; %prev is the previous consumer.
func.func private @items(%prev: !async.token, %lo: index, %n: index, %cell: memref<i64>) -> !async.token {
  %c1 = arith.constant 1 : index
  %single = arith.cmpi eq, %n, %c1 : index
  cf.cond_br %single, ^one, ^split
^one:
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %t1, %produced = async.execute -> !async.value<memref<?xi64>> {
    %out = memref.alloc(%c16) : memref<?xi64>
    scf.for %i = %c0 to %c16 step %c1 {
      %k = arith.addi %lo, %i : index
      %v = arith.index_cast %k : index to i64
      memref.store %v, %out[%i] : memref<?xi64>
    }
    async.yield %out : memref<?xi64>
  }
  %t2, %transformed = async.execute (%produced as %in: !async.value<memref<?xi64>>) -> !async.value<memref<?xi64>> {
    %out = memref.alloc(%c16) : memref<?xi64>
    scf.for %i = %c0 to %c16 step %c1 {
      %v = memref.load %in[%i] : memref<?xi64>
      %w = func.call @mix(%v) : (i64) -> i64
      memref.store %w, %out[%i] : memref<?xi64>
    }
    memref.dealloc %in : memref<?xi64>
    async.yield %out : memref<?xi64>
  }
  %consumed = async.execute [%prev] (%transformed as %in: !async.value<memref<?xi64>>) {
    %old = memref.load %cell[] : memref<i64>
    %sum = func.call @sum(%in) : (memref<?xi64>) -> i64
    %x = arith.addi %old, %sum : i64
    %new = func.call @mix(%x) : (i64) -> i64
    memref.store %new, %cell[] : memref<i64>
    memref.dealloc %in : memref<?xi64>
    async.yield
  }
  return %consumed : !async.token
^split:
  %half = arith.shrui %n, %c1 : index
  %mid = arith.addi %lo, %half : index
  %rest = arith.subi %n, %half : index
  %a = call @items(%prev, %lo, %half, %cell) : (!async.token, index, index, memref<i64>) -> !async.token
  %b = call @items(%a, %mid, %rest, %cell) : (!async.token, index, index, memref<i64>) -> !async.token
  return %b : !async.token
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %n = arith.constant 300000 : index
  %zero = arith.constant 0 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %zero, %cell[] : memref<i64>
  %first = async.execute { async.yield }
  %last = call @items(%first, %c0, %n, %cell) : (!async.token, index, index, memref<i64>) -> !async.token
  async.await %last : !async.token
  %result = memref.load %cell[] : memref<i64>
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
