// A function returns one of two views, each at a non-zero offset in a byte arena of its own.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 71
// CHECK-NEXT: 18
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @carve(%small: i1, %x: i32) -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %little = memref.alloc() : memref<32xi8>
  %big = memref.alloc() : memref<96xi8>
  %a = memref.view %little[%c16][] : memref<32xi8> to memref<4xi32>
  %b = memref.view %big[%c64][] : memref<96xi8> to memref<4xi32>
  %r = arith.select %small, %a, %b : memref<4xi32>
  memref.store %x, %r[%c0] : memref<4xi32>
  return %r : memref<4xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k18 = arith.constant 18 : i32
  %k71 = arith.constant 71 : i32
  %yes = arith.constant true
  %no = arith.constant false
  %p = func.call @carve(%yes, %k71) : (i1, i32) -> memref<4xi32>
  %a = memref.load %p[%c0] : memref<4xi32>
  vector.print %a : i32
  %q = func.call @carve(%no, %k18) : (i1, i32) -> memref<4xi32>
  %b = memref.load %q[%c0] : memref<4xi32>
  vector.print %b : i32
  return
}
