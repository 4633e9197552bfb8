// Async values, not tokens, are added to a group.
// RUN: %run_checked %s %t
// CHECK: 13

func.func @main() {
  %c2 = arith.constant 2 : index
  %k6 = arith.constant 6 : i32
  %k7 = arith.constant 7 : i32
  %group = async.create_group %c2 : !async.group
  %t0, %a = async.execute -> !async.value<i32> {
    async.yield %k6 : i32
  }
  %t1, %b = async.execute -> !async.value<i32> {
    async.yield %k7 : i32
  }
  %r0 = async.add_to_group %a, %group : !async.value<i32>
  %r1 = async.add_to_group %b, %group : !async.value<i32>
  async.await_all %group
  %x = async.await %a : !async.value<i32>
  %y = async.await %b : !async.value<i32>
  %s = arith.addi %x, %y : i32
  vector.print %s : i32
  return
}
