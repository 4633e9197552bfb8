// A million tasks, each depending on the one before.
// tasks: 1000000

// Appends tasks lo .. lo + n - 1 after %prev.
func.func private @append(%prev: !async.token, %lo: index, %n: index, %cell: memref<i64>) -> !async.token {
  %c1 = arith.constant 1 : index
  %single = arith.cmpi eq, %n, %c1 : index
  cf.cond_br %single, ^one, ^split
^one:
  %token = async.execute [%prev] {
    %k = arith.index_cast %lo : index to i64
    %old = memref.load %cell[] : memref<i64>
    %x = arith.addi %old, %k : i64
    %new = func.call @mix(%x) : (i64) -> i64
    memref.store %new, %cell[] : memref<i64>
    async.yield
  }
  return %token : !async.token
^split:
  %half = arith.shrui %n, %c1 : index
  %mid = arith.addi %lo, %half : index
  %rest = arith.subi %n, %half : index
  %a = call @append(%prev, %lo, %half, %cell) : (!async.token, index, index, memref<i64>) -> !async.token
  %b = call @append(%a, %mid, %rest, %cell) : (!async.token, index, index, memref<i64>) -> !async.token
  return %b : !async.token
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %n = arith.constant 1000000 : index
  %zero = arith.constant 0 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %zero, %cell[] : memref<i64>
  %first = async.execute { async.yield }
  %last = call @append(%first, %c0, %n, %cell) : (!async.token, index, index, memref<i64>) -> !async.token
  async.await %last : !async.token
  %result = memref.load %cell[] : memref<i64>
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
