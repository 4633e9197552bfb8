// Tasks call an ordinary function that itself starts a task and waits, eighty deep: more waiters
// than workers.
// RUN: %run_checked %s %t
// CHECK: 80

func.func @descend(%depth: i32) -> i32 {
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %bottom = arith.cmpi eq, %depth, %k0 : i32
  %r = scf.if %bottom -> i32 {
    scf.yield %k0 : i32
  } else {
    %t, %below = async.execute -> !async.value<i32> {
      %less = arith.subi %depth, %k1 : i32
      %v = func.call @descend(%less) : (i32) -> i32
      async.yield %v : i32
    }
    %v = async.await %below : !async.value<i32>
    %w = arith.addi %v, %k1 : i32
    scf.yield %w : i32
  }
  return %r : i32
}

func.func @main() {
  %k80 = arith.constant 80 : i32
  %v = func.call @descend(%k80) : (i32) -> i32
  vector.print %v : i32
  return
}
