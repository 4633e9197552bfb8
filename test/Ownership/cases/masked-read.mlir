// A masked transfer reads a heap buffer; the mask's region has room for that one op only.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 15
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %k3 = arith.constant 3 : i32
  %m = memref.alloc() : memref<3xi32>
  %m_any = memref.cast %m : memref<3xi32> to memref<?xi32>
  func.call @fill(%m_any, %k3) : (memref<?xi32>, i32) -> ()
  %mask = vector.create_mask %c2 : vector<4xi1>
  %v = vector.mask %mask { vector.transfer_read %m[%c0], %k3 : memref<3xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  %sum = vector.reduction <add>, %v : vector<4xi32> into i32
  vector.print %sum : i32
  return
}

func.func private @fill(%m: memref<?xi32>, %seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k13 = arith.constant 13 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %k = arith.index_cast %i : index to i32
    %a = arith.muli %k, %seed : i32
    %b = arith.remui %a, %k13 : i32
    %v = arith.addi %b, %seed : i32
    memref.store %v, %m[%i] : memref<?xi32>
  }
  return
}
