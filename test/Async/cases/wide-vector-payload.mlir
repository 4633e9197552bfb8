// Async values carry vectors that need more alignment than malloc gives.
// RUN: %run_checked %s %t
// CHECK: 448

func.func @splat_later(%x: i32) -> !async.value<vector<16xi32>> {
  %t, %r = async.execute -> !async.value<vector<16xi32>> {
    %v = vector.broadcast %x : i32 to vector<16xi32>
    async.yield %v : vector<16xi32>
  }
  return %r : !async.value<vector<16xi32>>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %k0 = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c8 step %c1 iter_args(%acc = %k0) -> i32 {
    %k = arith.index_cast %i : index to i32
    %future = func.call @splat_later(%k) : (i32) -> !async.value<vector<16xi32>>
    %v = async.await %future : !async.value<vector<16xi32>>
    %s = vector.reduction <add>, %v : vector<16xi32> into i32
    %next = arith.addi %acc, %s : i32
    scf.yield %next : i32
  }
  vector.print %total : i32
  return
}
