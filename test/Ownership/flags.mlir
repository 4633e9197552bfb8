// Flags and pointer comparisons appear only where static knowledge ends.
// RUN: %dealloc %s | FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=arith.cmpi

// Of the two lanes, only the one that starts with a borrowed buffer has a flag.
// CHECK-LABEL: func @one_flag
// CHECK: -> (memref<f32>, memref<f32>, i1)
// CHECK: memref.dealloc
// CHECK: scf.if
// CHECK-NEXT: memref.dealloc
// CHECK: scf.if %{{.*}}#2
// CHECK-NEXT: memref.dealloc %{{.*}}#1
// CHECK: memref.dealloc %{{.*}}#0
func.func @one_flag(%given: memref<f32>) {
  %own = memref.alloc() : memref<f32>
  %r:2 = affine.for %i = 0 to 1 iter_args(%a = %own, %b = %given) -> (memref<f32>, memref<f32>) {
    %x = bufferization.clone %a : memref<f32> to memref<f32>
    %y = bufferization.clone %b : memref<f32> to memref<f32>
    affine.yield %x, %y : memref<f32>, memref<f32>
  }
  return
}

// CHECK-LABEL: func private @select_frees_the_other
// CHECK: %[[CHOSEN:.*]] = arith.select %arg0, %[[A:.*]], %[[B:.*]] :
// CHECK-NEXT: %[[OTHER:.*]] = arith.select %arg0, %[[B]], %[[A]] :
// CHECK-NEXT: memref.dealloc %[[OTHER]]
// CHECK-NEXT: return %[[CHOSEN]]
func.func private @select_frees_the_other(%c: i1) -> memref<f32> {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %r = arith.select %c, %a, %b : memref<f32>
  return %r : memref<f32>
}

// -----

// The result of an unknown op may be its operand, and only that one.
// CHECK-LABEL: func private @compared
// CHECK-SAME: -> (memref<f32>, i1)
// CHECK: memref.dealloc
// CHECK: llvm.extractvalue %{{.*}}[0]
// CHECK: arith.cmpi eq
// CHECK: scf.if
// CHECK-NEXT: memref.dealloc
func.func private @compared() -> memref<f32> {
  %a = memref.alloc() : memref<f32>
  %unrelated = memref.alloc() : memref<f32>
  %r = "perhaps"(%a) : (memref<f32>) -> memref<f32>
  return %r : memref<f32>
}

// -----

// A free in a loop may or may not have happened by the end.
// CHECK-LABEL: func @freed_in_loop
// CHECK: %[[CELL:.*]] = memref.alloca() : memref<i1>
// CHECK: memref.dealloc
// CHECK: memref.store %false, %[[CELL]][]
// CHECK: %[[OWNED:.*]] = memref.load %[[CELL]][]
// CHECK-NEXT: scf.if %[[OWNED]]
// CHECK-NEXT: memref.dealloc
func.func @freed_in_loop(%n: index) {
  %m = memref.alloc() : memref<f32>
  affine.for %i = 0 to %n {
    memref.dealloc %m : memref<f32>
  }
  return
}

// CHECK-LABEL: func @dealloc_op
// CHECK-NOT: bufferization.dealloc
// CHECK: %[[A:.*]] = memref.alloc
// CHECK: %[[B:.*]] = memref.alloc
// CHECK: memref.dealloc %[[A]]
// CHECK: return %[[B]]
func.func @dealloc_op() -> memref<f32> {
  %true = arith.constant true
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %owned = bufferization.dealloc (%a, %b : memref<f32>, memref<f32>) if (%true, %true) retain (%b : memref<f32>)
  return %b : memref<f32>
}

// MLIR cannot parse `%0#0` among the operands of a default.
// CHECK-LABEL: func @switch_default
// CHECK: default: ^bb1,
// CHECK: memref.dealloc
func.func @switch_default(%c: i1, %k: i32, %given: memref<f32>) {
  %m = scf.if %c -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    scf.yield %new : memref<f32>
  } else {
    scf.yield %given : memref<f32>
  }
  cf.switch %k : i32, [default: ^end(%m : memref<f32>), 0: ^end(%m : memref<f32>)]
^end(%r: memref<f32>):
  "use"(%r) : (memref<f32>) -> ()
  return
}

// A temporary that a later pass has added to a finished function is freed too.
// CHECK-LABEL: func @added_later
// CHECK: memref.dealloc %alloc :
// CHECK: "use"(%[[NEW:.*]]) :
// CHECK-NEXT: memref.dealloc %[[NEW]]
func.func @added_later(%owned: i1) attributes {tenure.deallocated} {
  %old = memref.alloc() : memref<f32>
  scf.if %owned {
    memref.dealloc %old : memref<f32>
  }
  %new = memref.alloc() : memref<f32>
  "use"(%new) : (memref<f32>) -> ()
  return
}
