// No call inside a module copies: the counter sees only the written allocations,
// and a store through a result reaches the argument.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// With the functions public, as they are written, the same holds.
// RUN: %dealloc %s > %t.mlir
// RUN: %count %t.mlir -O0 | FileCheck %s --match-full-lines

// CHECK: 1
// CHECK-NEXT: 2
// CHECK-NEXT: 2
// CHECK-NEXT: 4
// CHECK-NEXT: 4
// CHECK-NEXT: buffers: allocated=6 peak=2 live=0

func.func @same(%m: memref<i32>) -> memref<i32> {
  return %m : memref<i32>
}

func.func @copied(%m: memref<i32>) -> memref<i32> {
  %new = bufferization.clone %m : memref<i32> to memref<i32>
  return %new : memref<i32>
}

func.func @descend(%m: memref<i32>, %n: i32) -> memref<i32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %zero : i32
  cf.cond_br %done, ^bottom, ^deeper
^bottom:
  return %m : memref<i32>
^deeper:
  %less = arith.subi %n, %one : i32
  %r = call @descend(%m, %less) : (memref<i32>, i32) -> memref<i32>
  return %r : memref<i32>
}

func.func private @either(%m: memref<i32>, %keeps: i1) -> memref<i32> {
  %same = func.constant @same : (memref<i32>) -> memref<i32>
  %copied = func.constant @copied : (memref<i32>) -> memref<i32>
  %f = arith.select %keeps, %same, %copied : (memref<i32>) -> memref<i32>
  %r = func.call_indirect %f(%m) : (memref<i32>) -> memref<i32>
  return %r : memref<i32>
}

func.func @perhaps_consume(%m: memref<i32>, %frees: i1) {
  scf.if %frees {
    memref.dealloc %m : memref<i32>
  }
  return
}

func.func private @store_and_show(%k: i32, %into: memref<i32>, %shown: memref<i32>) {
  memref.store %k, %into[] : memref<i32>
  %v = memref.load %shown[] : memref<i32>
  vector.print %v : i32
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k3 = arith.constant 3 : i32
  %k4 = arith.constant 4 : i32
  %m = memref.alloc() : memref<i32>
  %a = call @descend(%m, %k3) : (memref<i32>, i32) -> memref<i32>
  call @store_and_show(%k1, %a, %m) : (i32, memref<i32>, memref<i32>) -> ()
  %b = call @either(%m, %true) : (memref<i32>, i1) -> memref<i32>
  call @store_and_show(%k2, %b, %m) : (i32, memref<i32>, memref<i32>) -> ()
  %c = call @either(%m, %false) : (memref<i32>, i1) -> memref<i32>
  call @store_and_show(%k3, %c, %m) : (i32, memref<i32>, memref<i32>) -> ()

  %kept = memref.alloc() : memref<i32>
  call @perhaps_consume(%kept, %false) : (memref<i32>, i1) -> ()
  call @store_and_show(%k4, %kept, %kept) : (i32, memref<i32>, memref<i32>) -> ()
  %gone = memref.alloc() : memref<i32>
  call @perhaps_consume(%gone, %true) : (memref<i32>, i1) -> ()
  %last = memref.alloc() : memref<i32>
  %d = call @copied(%last) : (memref<i32>) -> memref<i32>
  call @store_and_show(%k4, %d, %d) : (i32, memref<i32>, memref<i32>) -> ()
  return
}
