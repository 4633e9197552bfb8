// A task runs a loop that starts a child and awaits its value on every trip.
// RUN: %run_checked %s %t
// CHECK: 30

func.func @main() {
  %token, %total = async.execute -> !async.value<index> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %sum = scf.for %i = %c0 to %c5 step %c1 iter_args(%s = %c0) -> index {
      %t, %square = async.execute -> !async.value<index> {
        %q = arith.muli %i, %i : index
        async.yield %q : index
      }
      %v = async.await %square : !async.value<index>
      %next = arith.addi %s, %v : index
      scf.yield %next : index
    }
    async.yield %sum : index
  }
  %result = async.await %total : !async.value<index>
  vector.print %result : index
  return
}
