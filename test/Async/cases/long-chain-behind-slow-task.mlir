// 65536 tasks queue up behind a slow one; releasing them must not recurse.
// RUN: %run_checked %s %t
// CHECK: 65536

func.func private @usleep(i32) -> i32

func.func private @append(%prev: !async.token, %n: index, %count: memref<index>) -> !async.token {
  %c1 = arith.constant 1 : index
  %single = arith.cmpi eq, %n, %c1 : index
  cf.cond_br %single, ^one, ^split
^one:
  %token = async.execute [%prev] {
    %old = memref.load %count[] : memref<index>
    %new = arith.addi %old, %c1 : index
    memref.store %new, %count[] : memref<index>
    async.yield
  }
  return %token : !async.token
^split:
  %half = arith.shrui %n, %c1 : index
  %a = call @append(%prev, %half, %count) : (!async.token, index, memref<index>) -> !async.token
  %b = call @append(%a, %half, %count) : (!async.token, index, memref<index>) -> !async.token
  return %b : !async.token
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %n = arith.constant 65536 : index
  %pause = arith.constant 200000 : i32
  %count = memref.alloca() : memref<index>
  memref.store %c0, %count[] : memref<index>
  %slow = async.execute {
    %r = func.call @usleep(%pause) : (i32) -> i32
    async.yield
  }
  %last = call @append(%slow, %n, %count) : (!async.token, index, memref<index>) -> !async.token
  async.await %last : !async.token
  %result = memref.load %count[] : memref<index>
  vector.print %result : index
  return
}
