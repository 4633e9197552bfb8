// Appended to every program.
func.func private @printI64(i64)
func.func private @printNewline()

func.func private @mix(%x: i64) -> i64 {
  %mul = arith.constant 6364136223846793005 : i64
  %add = arith.constant 1442695040888963407 : i64
  %shift = arith.constant 29 : i64
  %a = arith.muli %x, %mul : i64
  %b = arith.addi %a, %add : i64
  %c = arith.shrui %b, %shift : i64
  %d = arith.xori %b, %c : i64
  return %d : i64
}

func.func private @sum(%buffer: memref<?xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %buffer, %c0 : memref<?xi64>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> i64 {
    %v = memref.load %buffer[%i] : memref<?xi64>
    %t = arith.addi %s, %v : i64
    scf.yield %t : i64
  }
  return %sum : i64
}

// About 20 ms of arithmetic that cannot be shortened.
func.func private @work(%seed: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rounds = arith.constant 10000000 : index
  %result = scf.for %i = %c0 to %rounds step %c1 iter_args(%x = %seed) -> i64 {
    %next = func.call @mix(%x) : (i64) -> i64
    scf.yield %next : i64
  }
  return %result : i64
}
