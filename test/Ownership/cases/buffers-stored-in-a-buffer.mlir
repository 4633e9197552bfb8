// Buffers allocated in a loop are stored in a table of buffers and read after the loop has ended.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 0
// CHECK-NEXT: 7
// CHECK-NEXT: 14
// CHECK-NEXT: 21
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k7 = arith.constant 7 : i32
  %table = memref.alloc() : memref<4xmemref<5xi32>>
  scf.for %i = %c0 to %c4 step %c1 {
    %row = memref.alloc() : memref<5xi32>
    %k = arith.index_cast %i : index to i32
    %v = arith.muli %k, %k7 : i32
    memref.store %v, %row[%c1] : memref<5xi32>
    memref.store %row, %table[%i] : memref<4xmemref<5xi32>>
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %row = memref.load %table[%i] : memref<4xmemref<5xi32>>
    %v = memref.load %row[%c1] : memref<5xi32>
    vector.print %v : i32
  }
  return
}
