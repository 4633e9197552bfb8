// An async value is awaited on one branch only, after an early exit on the other.
// RUN: %run_checked %s %t
// CHECK: 9
// CHECK: 0

func.func @maybe(%want: i1) -> i32 {
  %k0 = arith.constant 0 : i32
  %k9 = arith.constant 9 : i32
  %t, %f = async.execute -> !async.value<i32> {
    async.yield %k9 : i32
  }
  cf.cond_br %want, ^yes, ^join(%k0 : i32)
^yes:
  %x = async.await %f : !async.value<i32>
  cf.br ^join(%x : i32)
^join(%r: i32):
  return %r : i32
}

func.func @main() {
  %yes = arith.constant true
  %no = arith.constant false
  %a = func.call @maybe(%yes) : (i1) -> i32
  vector.print %a : i32
  %b = func.call @maybe(%no) : (i1) -> i32
  vector.print %b : i32
  return
}
