// Parallel loops that are no nests, and arguments whose strides are not known.

// RUN: tenure-opt %s --tenure-schedule=threads=0 | FileCheck %s
// RUN: tenure run %s -O0 | FileCheck %s --check-prefix=RESULT
// RUN: env TENURE_NUM_THREADS=3 tenure run %s | FileCheck %s --check-prefix=RESULT

!row = memref<?xindex>
!any = memref<?xindex, strided<[?], offset: ?>>

func.func private @collatz_steps(%start: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %end:2 = scf.while (%n = %start, %steps = %c0) : (index, index) -> (index, index) {
    %more = arith.cmpi ugt, %n, %c1 : index
    scf.condition(%more) %n, %steps : index, index
  } do {
  ^bb0(%n: index, %steps: index):
    %bit = arith.andi %n, %c1 : index
    %odd = arith.cmpi eq, %bit, %c1 : index
    %triple = arith.muli %n, %c3 : index
    %up = arith.addi %triple, %c1 : index
    %down = arith.shrui %n, %c1 : index
    %next = arith.select %odd, %up, %down : index
    %counted = arith.addi %steps, %c1 : index
    scf.yield %next, %counted : index, index
  }
  return %end#1 : index
}

// CHECK-LABEL: func @three_kinds(
// CHECK-COUNT-3: tenure.threaded
func.func @three_kinds(%out: !row, %n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c3) {
    %steps = func.call @collatz_steps(%i) : (index) -> index
    memref.store %steps, %out[%i] : !row
  }
  scf.forall (%i) = (1) to (%n) step (3) {
    %steps = func.call @collatz_steps(%i) : (index) -> index
    memref.store %steps, %out[%i] : !row
  }
  affine.parallel (%i) = (2) to (symbol(%n)) step (3) {
    %steps = func.call @collatz_steps(%i) : (index) -> index
    affine.store %steps, %out[%i] : !row
  }
  return
}

// CHECK-LABEL: func @prints(
// CHECK-NOT: tenure.threaded
func.func @prints(%n: index) {
  scf.forall (%i) in (%n) {
    vector.print %i : index
  }
  return
}

// CHECK-LABEL: func private @total.distinct(
// CHECK-SAME: strided<[1], offset: ?>
// CHECK: vector.load
// CHECK-LABEL: func @total(
// CHECK: scf.if
func.func @total(%row: !any) -> index {
  %c0 = arith.constant 0 : index
  %n = memref.dim %row, %c0 : !any
  %sum = affine.for %i = 0 to %n iter_args(%before = %c0) -> index {
    %v = affine.load %row[%i] : !any
    %after = arith.addi %before, %v : index
    affine.yield %after : index
  }
  return %sum : index
}

// RESULT: {{^}}849637{{$}}
// RESULT: {{^}}392939{{$}}
func.func @main() {
  %n = arith.constant 10000 : index
  %out = memref.alloc(%n) : !row
  call @three_kinds(%out, %n) : (!row, index) -> ()
  %all = memref.cast %out : !row to !any
  %first = call @total(%all) : (!any) -> index
  vector.print %first : index
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %half = arith.constant 5000 : index
  %even = memref.subview %out[%c0] [%half] [%c2] : !row to !any
  %second = call @total(%even) : (!any) -> index
  vector.print %second : index
  return
}
