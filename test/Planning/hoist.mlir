// RUN: tenure-opt %s --tenure-plan-memory | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc

!row = memref<?xf32>
func.func private @use(!row)
func.func private @make() -> !row

// CHECK-LABEL: func @nested
// CHECK: memref.alloc(%arg0)
// CHECK-NEXT: affine.for
// CHECK: memref.dealloc
// CHECK-NEXT: return
func.func @nested(%n: index) {
  affine.for %i = 0 to 10 {
    affine.for %j = 0 to 10 {
      %a = memref.alloc(%n) : !row
      func.call @use(%a) : (!row) -> ()
      memref.dealloc %a : !row
    }
  }
  return
}

// The size may be absurd when the loop or the branch does not run.
// CHECK-LABEL: func @guarded
// CHECK: %[[TAKEN:.*]] = arith.select %arg2
// CHECK: %[[RUNS:.*]] = arith.cmpi slt, %{{.*}}, %arg1
// CHECK: %[[BYTES:.*]] = arith.select %[[RUNS]]
// CHECK: memref.alloc(%[[BYTES]])
// CHECK: affine.for
// CHECK: memref.dealloc
// CHECK-NEXT: return
func.func @guarded(%n: index, %trips: index, %taken: i1) {
  affine.for %i = 0 to %trips {
    scf.if %taken {
      %a = memref.alloc(%n) : !row
      func.call @use(%a) : (!row) -> ()
      memref.dealloc %a : !row
    }
  }
  return
}

// CHECK-LABEL: func @size_varies
// CHECK: affine.for
// CHECK: memref.alloc
// CHECK: memref.dealloc
func.func @size_varies() {
  affine.for %i = 0 to 10 {
    %a = memref.alloc(%i) : !row
    func.call @use(%a) : (!row) -> ()
    memref.dealloc %a : !row
  }
  return
}

// CHECK-LABEL: func @would_raise_the_peak
// CHECK: affine.for
// CHECK: memref.alloc
// CHECK-COUNT-2: memref.dealloc
func.func @would_raise_the_peak(%n: index) {
  affine.for %i = 0 to 10 {
    %a = memref.alloc(%n) : !row
    func.call @use(%a) : (!row) -> ()
    memref.dealloc %a : !row
    %b = func.call @make() : () -> !row
    memref.dealloc %b : !row
  }
  return
}

// A dynamic buffer is no excuse, since it may be small.
// CHECK-LABEL: func @would_raise_the_known_peak
// CHECK: affine.for
// CHECK: memref.alloc() : memref<100000xf32>
// CHECK-COUNT-2: memref.dealloc
// CHECK: memref.alloc(
func.func @would_raise_the_known_peak(%start: !row, %n: index) -> !row {
  %last = affine.for %i = 0 to 10 iter_args(%old = %start) -> !row {
    %a = memref.alloc() : memref<100000xf32>
    %any = memref.cast %a : memref<100000xf32> to !row
    func.call @use(%any) : (!row) -> ()
    memref.dealloc %a : memref<100000xf32>
    %b = func.call @make_fixed() : () -> memref<100000xf32>
    memref.dealloc %b : memref<100000xf32>
    %new = memref.alloc(%n) : !row
    func.call @use(%new) : (!row) -> ()
    affine.yield %new : !row
  }
  return %last : !row
}

// CHECK-LABEL: func private @make_fixed
// CHECK: memref.alloc
func.func private @make_fixed() -> memref<100000xf32> {
  %made = memref.alloc() : memref<100000xf32>
  return %made : memref<100000xf32>
}

// Scratch leaves the loops in a chunk, and never the chunk.
// CHECK-LABEL: func @threaded
// CHECK: scf.parallel
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: affine.for
// CHECK: memref.dealloc
// CHECK-NEXT: scf.reduce
func.func @threaded(%c0: index, %c1: index, %n: index) {
  scf.parallel (%chunk) = (%c0) to (%n) step (%c1) {
    affine.for %i = 0 to 10 {
      %a = memref.alloc(%n) : !row
      func.call @use(%a) : (!row) -> ()
      memref.dealloc %a : !row
    }
    scf.reduce
  } {tenure.threaded}
  return
}
