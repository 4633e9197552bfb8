// An scf.parallel reduces buffers: each combining step allocates its result.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 10
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %k0 = arith.constant 0 : i32
  %zero = memref.alloc() : memref<1xi32>
  memref.store %k0, %zero[%c0] : memref<1xi32>
  %total = scf.parallel (%i) = (%c1) to (%c5) step (%c1) init (%zero) -> memref<1xi32> {
    %part = memref.alloc() : memref<1xi32>
    %k = arith.index_cast %i : index to i32
    memref.store %k, %part[%c0] : memref<1xi32>
    scf.reduce(%part : memref<1xi32>) {
    ^bb0(%a: memref<1xi32>, %b: memref<1xi32>):
      %x = memref.load %a[%c0] : memref<1xi32>
      %y = memref.load %b[%c0] : memref<1xi32>
      %s = arith.addi %x, %y : i32
      %both = memref.alloc() : memref<1xi32>
      memref.store %s, %both[%c0] : memref<1xi32>
      scf.reduce.return %both : memref<1xi32>
    }
  }
  %v = memref.load %total[%c0] : memref<1xi32>
  vector.print %v : i32
  return
}
