// A buffer in a buffer is released when it is overwritten, or with its container.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines --check-prefix=ANY

// CHECK: 99
// CHECK-NEXT: 5
// CHECK-NEXT: 6
// CHECK-NEXT: 49
// The last buffer in the global is still reachable.
// CHECK-NEXT: buffers: allocated=156 peak=3 live=1
// ANY: 99
// ANY-NEXT: 5
// ANY-NEXT: 6
// ANY-NEXT: 49

memref.global "private" @latest : memref<memref<index>> = uninitialized

func.func private @box(%x: index) -> memref<index> {
  %m = memref.alloc() : memref<index>
  memref.store %x, %m[] : memref<index>
  return %m : memref<index>
}

func.func private @show(%m: memref<index>) {
  %x = memref.load %m[] : memref<index>
  vector.print %x : index
  return
}

func.func private @overwritten_on_the_stack() {
  %ring = memref.alloca() : memref<2xmemref<index>>
  affine.for %i = 0 to 100 {
    %m = func.call @box(%i) : (index) -> memref<index>
    affine.store %m, %ring[%i mod 2] : memref<2xmemref<index>>
  }
  %last = affine.load %ring[1] : memref<2xmemref<index>>
  call @show(%last) : (memref<index>) -> ()
  return
}

// The element outlives both of its containers.
func.func private @nested() -> memref<index> {
  %c5 = arith.constant 5 : index
  %m = call @box(%c5) : (index) -> memref<index>
  %inner = memref.alloc() : memref<3xmemref<index>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%inner : memref<3xmemref<index>>) {
  ^bb0(%old: memref<index>):
    linalg.yield %m : memref<index>
  }
  %outer = memref.alloc() : memref<memref<3xmemref<index>>>
  memref.store %inner, %outer[] : memref<memref<3xmemref<index>>>
  %row = memref.load %outer[] : memref<memref<3xmemref<index>>>
  %item = affine.load %row[2] : memref<3xmemref<index>>
  return %item : memref<index>
}

func.func private @grown_and_freed_by_hand() {
  %c6 = arith.constant 6 : index
  %m = call @box(%c6) : (index) -> memref<index>
  %short = memref.alloc() : memref<1xmemref<index>>
  affine.store %m, %short[0] : memref<1xmemref<index>>
  %long = memref.realloc %short : memref<1xmemref<index>> to memref<8xmemref<index>>
  %item = affine.load %long[0] : memref<8xmemref<index>>
  call @show(%item) : (memref<index>) -> ()
  memref.dealloc %item : memref<index>
  return
}

func.func private @publish(%x: index) {
  %m = call @box(%x) : (index) -> memref<index>
  %global = memref.get_global @latest : memref<memref<index>>
  memref.store %m, %global[] : memref<memref<index>>
  return
}

func.func @main() {
  call @overwritten_on_the_stack() : () -> ()
  %item = call @nested() : () -> memref<index>
  call @show(%item) : (memref<index>) -> ()
  call @grown_and_freed_by_hand() : () -> ()
  affine.for %i = 0 to 50 {
    func.call @publish(%i) : (index) -> ()
  }
  %global = memref.get_global @latest : memref<memref<index>>
  %latest = memref.load %global[] : memref<memref<index>>
  call @show(%latest) : (memref<index>) -> ()
  return
}
