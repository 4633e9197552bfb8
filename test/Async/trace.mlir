// Every task is on the timeline, also those that would run inline.
// RUN: cp %s '%t "odd".mlir' && tenure build '%t "odd".mlir' -o %t
// RUN: env TENURE_TRACE=%t.json %t
// RUN: %python -m json.tool %t.json | FileCheck %s
// RUN: env TENURE_TRACE=%t.jit.json tenure run '%t "odd".mlir'
// RUN: %python -m json.tool %t.jit.json | FileCheck %s
// RUN: not env TENURE_TRACE=%t.missing/trace %t 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: missing/trace: error: No such file or directory

func.func @main() {
  %cell = memref.alloca() : memref<i32>
  %one = arith.constant 1 : i32
  // CHECK: "ph": "X"
  // CHECK: "dur":
  // CHECK-NEXT: "name": "main.task0 at {{.*}} \"odd\".mlir:[[@LINE+1]]:11"
  %done = async.execute {
    memref.store %one, %cell[] : memref<i32>
    async.yield
  }
  async.await %done : !async.token
  %x = memref.load %cell[] : memref<i32>
  vector.print %x : i32
  return
}
