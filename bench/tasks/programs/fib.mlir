// Recursive Fibonacci with no cut-off: one branch is a task, the other a call.
// tasks: 1346268

async.func private @fib(%n: i64) -> !async.value<i64> {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %small = arith.cmpi slt, %n, %two : i64
  cf.cond_br %small, ^leaf, ^split
^leaf:
  return %n : i64
^split:
  %n1 = arith.subi %n, %one : i64
  %n2 = arith.subi %n, %two : i64
  %token, %left = async.execute -> !async.value<i64> {
    %f = async.call @fib(%n1) : (i64) -> !async.value<i64>
    %v = async.await %f : !async.value<i64>
    async.yield %v : i64
  }
  %right = async.call @fib(%n2) : (i64) -> !async.value<i64>
  %b = async.await %right : !async.value<i64>
  %a = async.await %left : !async.value<i64>
  %sum = arith.addi %a, %b : i64
  return %sum : i64
}

func.func @main() {
  %n = arith.constant 30 : i64
  %f = async.call @fib(%n) : (i64) -> !async.value<i64>
  %result = async.await %f : !async.value<i64>
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
