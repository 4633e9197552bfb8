// One async value is passed as both arguments of an async.func.
// RUN: %run_checked %s %t
// CHECK: 18

async.func @add(%a: !async.value<i32>, %b: !async.value<i32>) -> !async.value<i32> {
  %x = async.await %a : !async.value<i32>
  %y = async.await %b : !async.value<i32>
  %s = arith.addi %x, %y : i32
  return %s : i32
}

func.func @main() {
  %k9 = arith.constant 9 : i32
  %t, %f = async.execute -> !async.value<i32> {
    async.yield %k9 : i32
  }
  %r = async.call @add(%f, %f) : (!async.value<i32>, !async.value<i32>) -> !async.value<i32>
  %s = async.await %r : !async.value<i32>
  vector.print %s : i32
  return
}
