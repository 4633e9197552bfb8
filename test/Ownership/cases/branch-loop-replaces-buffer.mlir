// A loop made of branches allocates a new buffer on each trip and drops the previous one.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 729
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %k3 = arith.constant 3 : i32
  %first = memref.alloc() : memref<2xi32>
  memref.store %k3, %first[%c1] : memref<2xi32>
  cf.br ^head(%c0, %first : index, memref<2xi32>)
^head(%trip: index, %current: memref<2xi32>):
  %more = arith.cmpi ult, %trip, %c5 : index
  cf.cond_br %more, ^body, ^done
^body:
  %fresh = memref.alloc() : memref<2xi32>
  %v = memref.load %current[%c1] : memref<2xi32>
  %w = arith.muli %v, %k3 : i32
  memref.store %w, %fresh[%c1] : memref<2xi32>
  %next = arith.addi %trip, %c1 : index
  cf.br ^head(%next, %fresh : index, memref<2xi32>)
^done:
  %r = memref.load %current[%c1] : memref<2xi32>
  vector.print %r : i32
  return
}
