// Holds work on unranked memrefs, other memory spaces, values that are filled by
// hand, and containers that are filled in parallel and read through a view.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK-COUNT-4: 5
// CHECK-NEXT: buffers: {{.*}} live=0

func.func private @mk(%x: i32) -> memref<*xi32> {
  %m = memref.alloc() : memref<4xi32>
  affine.store %x, %m[1] : memref<4xi32>
  %u = memref.cast %m : memref<4xi32> to memref<*xi32>
  return %u : memref<*xi32>
}
func.func private @show(%u: memref<*xi32>) {
  %m = memref.cast %u : memref<*xi32> to memref<4xi32>
  %v = affine.load %m[1] : memref<4xi32>
  vector.print %v : i32
  return
}
func.func @main() {
  %k = arith.constant 5 : i32
  %u = call @mk(%k) : (i32) -> memref<*xi32>
  %t2, %v = async.execute -> !async.value<memref<*xi32>> {
    func.call @show(%u) : (memref<*xi32>) -> ()
    async.yield %u : memref<*xi32>
  }
  %w = async.await %v : !async.value<memref<*xi32>>
  call @show(%w) : (memref<*xi32>) -> ()
  %value = async.runtime.create : !async.value<memref<i32, 3>>
  %m = memref.alloc() : memref<i32, 3>
  memref.store %k, %m[] : memref<i32, 3>
  async.runtime.store %m, %value : !async.value<memref<i32, 3>>
  async.runtime.set_available %value : !async.value<memref<i32, 3>>
  %back = async.await %value : !async.value<memref<i32, 3>>
  %x = memref.load %back[] : memref<i32, 3>
  vector.print %x : i32
  %tb = memref.alloc() : memref<8xmemref<i32, 3>>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %e = bufferization.clone %back : memref<i32, 3> to memref<i32, 3>
    memref.store %e, %tb[%i] : memref<8xmemref<i32, 3>>
  }
  %sub = memref.subview %tb[2] [3] [2] : memref<8xmemref<i32, 3>> to memref<3xmemref<i32, 3>, strided<[2], offset: 2>>
  %e = memref.load %sub[%c1] : memref<3xmemref<i32, 3>, strided<[2], offset: 2>>
  %y = memref.load %e[] : memref<i32, 3>
  vector.print %y : i32
  return
}
