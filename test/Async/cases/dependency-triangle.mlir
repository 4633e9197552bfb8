// A task depends on two others, one of which also depends on the other; the first is slow.
// RUN: %run_checked %s %t
// CHECK: 3

func.func private @usleep(i32) -> i32

func.func @main() {
  %pause = arith.constant 100000 : i32
  %a = async.execute {
    %r = func.call @usleep(%pause) : (i32) -> i32
    async.yield
  }
  %b = async.execute [%a] { async.yield }
  %c = async.execute [%b, %a] { async.yield }
  async.await %c : !async.token
  %three = arith.constant 3 : i32
  vector.print %three : i32
  return
}
