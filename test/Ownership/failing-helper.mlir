// A failure in an ordinary function ends the task that called it. The buffers of
// both are freed, and a child of the function keeps the one that it was lent.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// The same holds if deallocation comes before the function is made a task.
// RUN: %dealloc %s > %t.mlir
// RUN: %count %t.mlir -O0 | FileCheck %s --match-full-lines

// CHECK: 1
// CHECK-NEXT: 7
// CHECK-NEXT: buffers: allocated=2 peak=2 live=0

func.func private @helper(%lent: memref<i32>, %gate: !async.token, %fine: i1) -> memref<i32> {
  %own = memref.alloc() : memref<i32>
  %child = async.execute [%gate] {
    %v = memref.load %lent[] : memref<i32>
    vector.print %v : i32
    async.yield
  }
  cf.assert %fine, "the helper fails"
  async.await %child : !async.token
  return %own : memref<i32>
}

func.func @main() {
  %k7 = arith.constant 7 : i32
  %false = arith.constant false
  %gate = async.runtime.create : !async.token
  %task = async.execute {
    %m = memref.alloc() : memref<i32>
    memref.store %k7, %m[] : memref<i32>
    %r = func.call @helper(%m, %gate, %false) : (memref<i32>, !async.token, i1) -> memref<i32>
    async.yield
  }
  async.runtime.await %task : !async.token
  %failed = async.runtime.is_error %task : !async.token
  vector.print %failed : i1
  async.runtime.set_available %gate : !async.token
  return
}
