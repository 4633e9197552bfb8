// Cancelling a suspended task releases its own buffer and one that it captured.
// A buffer that its child still uses lasts until that child is done.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 1
// CHECK-NEXT: 7
// CHECK-NEXT: buffers: {{.*}} live=0

llvm.func @tenureCancel(!llvm.ptr)

func.func @main() {
  %k7 = arith.constant 7 : i32
  %gate = async.runtime.create : !async.token
  %started = async.runtime.create : !async.token
  %captured = memref.alloc() : memref<i32>
  %task = async.execute {
    %own = memref.alloc() : memref<i32>
    %lent = memref.alloc() : memref<i32>
    memref.store %k7, %lent[] : memref<i32>
    %child = async.execute [%gate] {
      %v = memref.load %lent[] : memref<i32>
      vector.print %v : i32
      async.yield
    }
    async.runtime.set_available %started : !async.token
    async.await %child : !async.token
    memref.copy %own, %captured : memref<i32> to memref<i32>
    async.yield
  }
  async.await %started : !async.token
  %handle = builtin.unrealized_conversion_cast %task : !async.token to !llvm.ptr
  llvm.call @tenureCancel(%handle) : (!llvm.ptr) -> ()
  async.runtime.await %task : !async.token
  %failed = async.runtime.is_error %task : !async.token
  vector.print %failed : i1
  async.runtime.set_available %gate : !async.token
  return
}
