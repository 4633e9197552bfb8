// RUN: tenure-opt %s --tenure-outline=min-module-ops=0 | FileCheck %s
// RUN: env TENURE_NUM_THREADS=3 tenure run %s -O0 | FileCheck %s --check-prefix=RESULT

// Equal nests share one kernel; one that differs in a constant does not.
// CHECK-LABEL: func @nests
// CHECK: call @[[SAME:tenure.kernel.[0-9]+]](%arg0)
// CHECK: call @[[SAME]](%arg1)
// CHECK-NOT: call @[[SAME]](
// CHECK: call @tenure.kernel
func.func @nests(%a: memref<8xi32>, %b: memref<8xi32>) {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  affine.for %i = 0 to 8 {
    %0 = affine.load %a[%i] : memref<8xi32>
    %1 = arith.muli %0, %0 : i32
    %2 = arith.addi %1, %0 : i32
    %3 = arith.muli %2, %1 : i32
    %4 = arith.addi %3, %two : i32
    affine.store %4, %a[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %b[%i] : memref<8xi32>
    %1 = arith.muli %0, %0 : i32
    %2 = arith.addi %1, %0 : i32
    %3 = arith.muli %2, %1 : i32
    %4 = arith.addi %3, %two : i32
    affine.store %4, %b[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %b[%i] : memref<8xi32>
    %1 = arith.muli %0, %0 : i32
    %2 = arith.addi %1, %0 : i32
    %3 = arith.muli %2, %1 : i32
    %4 = arith.addi %3, %three : i32
    affine.store %4, %b[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: func @main
// CHECK-NOT: scf.parallel
// CHECK: call @tenure.threaded
// RESULT: ( 0, 1, 0, 0, 4, 0, 0, 7 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %buffer = memref.alloc() : memref<8xindex>
  linalg.fill ins(%c0 : index) outs(%buffer : memref<8xindex>)
  scf.parallel (%i) = (%c1) to (%c8) step (%c3) {
    memref.store %i, %buffer[%i] : memref<8xindex>
  } {tenure.threaded}
  %all = vector.load %buffer[%c0] : memref<8xindex>, vector<8xindex>
  vector.print %all : vector<8xindex>
  return
}
