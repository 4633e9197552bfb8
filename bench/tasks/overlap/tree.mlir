// Sixteen long leaves of a binary tree: one branch is a task, the other a call.
async.func private @tree(%node: i64) -> !async.value<i64> {
  %one = arith.constant 1 : i64
  %first_leaf = arith.constant 16 : i64
  %is_leaf = arith.cmpi sge, %node, %first_leaf : i64
  cf.cond_br %is_leaf, ^leaf, ^split
^leaf:
  %w = func.call @work(%node) : (i64) -> i64
  return %w : i64
^split:
  %even = arith.addi %node, %node : i64
  %odd = arith.addi %even, %one : i64
  %token, %left = async.execute -> !async.value<i64> {
    %f = async.call @tree(%even) : (i64) -> !async.value<i64>
    %v = async.await %f : !async.value<i64>
    async.yield %v : i64
  }
  %right = async.call @tree(%odd) : (i64) -> !async.value<i64>
  %a = async.await %left : !async.value<i64>
  %b = async.await %right : !async.value<i64>
  %sum = arith.addi %a, %b : i64
  return %sum : i64
}

func.func @main() {
  %root = arith.constant 1 : i64
  %f = async.call @tree(%root) : (i64) -> !async.value<i64>
  %result = async.await %f : !async.value<i64>
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
