// A cf.switch forwards a local buffer, a new one or the caller's to one block.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 11
// CHECK-NEXT: 22
// CHECK-NEXT: 33
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @pick(%which: i32, %borrowed: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %k11 = arith.constant 11 : i32
  %k22 = arith.constant 22 : i32
  %local = memref.alloc() : memref<4xi32>
  memref.store %k11, %local[%c0] : memref<4xi32>
  cf.switch %which : i32, [default: ^read(%borrowed : memref<4xi32>), 0: ^read(%local : memref<4xi32>), 1: ^make]
^make:
  %made = memref.alloc() : memref<4xi32>
  memref.store %k22, %made[%c0] : memref<4xi32>
  cf.br ^read(%made : memref<4xi32>)
^read(%chosen: memref<4xi32>):
  %v = memref.load %chosen[%c0] : memref<4xi32>
  return %v : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k33 = arith.constant 33 : i32
  %mine = memref.alloc() : memref<4xi32>
  memref.store %k33, %mine[%c0] : memref<4xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    %which = arith.index_cast %i : index to i32
    %v = func.call @pick(%which, %mine) : (i32, memref<4xi32>) -> i32
    vector.print %v : i32
  }
  return
}
