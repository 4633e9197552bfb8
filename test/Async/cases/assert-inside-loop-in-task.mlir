// An assertion nested in a loop inside a task fails that task, not the program.
// RUN: %run_checked %s %t
// CHECK: 0
// CHECK: 1

func.func @all_below(%limit: index) -> !async.token {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %done = async.execute {
    scf.for %i = %c0 to %c6 step %c1 {
      %fine = arith.cmpi ult, %i, %limit : index
      cf.assert %fine, "below the limit"
    }
    async.yield
  }
  return %done : !async.token
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %good = func.call @all_below(%c9) : (index) -> !async.token
  async.runtime.await %good : !async.token
  %e0 = async.runtime.is_error %good : !async.token
  vector.print %e0 : i1
  %bad = func.call @all_below(%c3) : (index) -> !async.token
  async.runtime.await %bad : !async.token
  %e1 = async.runtime.is_error %bad : !async.token
  vector.print %e1 : i1
  return
}
