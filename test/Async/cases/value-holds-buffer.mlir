// A task yields a new buffer that a second task and main both read; another yielded buffer is never
// awaited.
// RUN: %run_checked %s %t
// CHECK: 9
// CHECK: 10

func.func @main() {
  %c2 = arith.constant 2 : index
  %k1 = arith.constant 1 : i32
  %k9 = arith.constant 9 : i32
  %t0, %made = async.execute -> !async.value<memref<3xi32>> {
    %m = memref.alloc() : memref<3xi32>
    memref.store %k9, %m[%c2] : memref<3xi32>
    async.yield %m : memref<3xi32>
  }
  %t1, %ignored = async.execute -> !async.value<memref<3xi32>> {
    %m = memref.alloc() : memref<3xi32>
    async.yield %m : memref<3xi32>
  }
  %t2, %plus = async.execute (%made as %m: !async.value<memref<3xi32>>) -> !async.value<i32> {
    %v = memref.load %m[%c2] : memref<3xi32>
    %w = arith.addi %v, %k1 : i32
    async.yield %w : i32
  }
  %buffer = async.await %made : !async.value<memref<3xi32>>
  %a = memref.load %buffer[%c2] : memref<3xi32>
  vector.print %a : i32
  %b = async.await %plus : !async.value<i32>
  vector.print %b : i32
  async.await %t1 : !async.token
  return
}
