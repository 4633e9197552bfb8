// A function returns one of its arguments; a store through the result must reach the original.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 64
// CHECK-NEXT: 9
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @larger(%a: memref<2xi32>, %b: memref<2xi32>) -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %x = memref.load %a[%c0] : memref<2xi32>
  %y = memref.load %b[%c0] : memref<2xi32>
  %first = arith.cmpi sgt, %x, %y : i32
  %r = arith.select %first, %a, %b : memref<2xi32>
  return %r : memref<2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k5 = arith.constant 5 : i32
  %k6 = arith.constant 6 : i32
  %k9 = arith.constant 9 : i32
  %k64 = arith.constant 64 : i32
  %p = memref.alloc() : memref<2xi32>
  %q = memref.alloc() : memref<2xi32>
  memref.store %k5, %p[%c0] : memref<2xi32>
  memref.store %k9, %p[%c1] : memref<2xi32>
  memref.store %k6, %q[%c0] : memref<2xi32>
  memref.store %k9, %q[%c1] : memref<2xi32>
  %winner = func.call @larger(%p, %q) : (memref<2xi32>, memref<2xi32>) -> memref<2xi32>
  memref.store %k64, %winner[%c1] : memref<2xi32>
  %a = memref.load %q[%c1] : memref<2xi32>
  vector.print %a : i32
  %b = memref.load %p[%c1] : memref<2xi32>
  vector.print %b : i32
  return
}
