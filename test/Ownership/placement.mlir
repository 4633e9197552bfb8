// Where ownership is static, each path has one plain free, right after the last
// use, and there is no flag.
// RUN: %dealloc %s | FileCheck %s --implicit-check-not=memref.dealloc \
// RUN:   --implicit-check-not=tenure.hold --implicit-check-not=arith.cmpi

// CHECK-LABEL: func @through_views
// CHECK-NEXT: %[[UNUSED:.*]] = memref.alloc
// CHECK-NEXT: memref.dealloc %[[UNUSED]]
// CHECK-NEXT: %[[BASE:.*]] = memref.alloc
// CHECK: "use"
// CHECK-NEXT: memref.dealloc %[[BASE]] : memref<8xf32, 3>
func.func @through_views() {
  %unused = memref.alloc() : memref<4xf32>
  %base = memref.alloc() : memref<8xf32, 3>
  %view = memref.subview %base[2] [4] [1] : memref<8xf32, 3> to memref<4xf32, strided<[1], offset: 2>, 3>
  "use"(%view) : (memref<4xf32, strided<[1], offset: 2>, 3>) -> ()
  "later"() : () -> ()
  return
}

// CHECK-LABEL: func @not_ours
func.func @not_ours(%argument: memref<4xf32>) {
  %stack = memref.alloca() : memref<4xf32>
  %global = memref.get_global @table : memref<4xf32>
  %manual = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>
  "use"(%argument, %stack, %global, %manual) : (memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>) -> ()
  return
}
memref.global "private" @table : memref<4xf32>

// The arm that does not need the buffer frees it first, even if it was absent.
// CHECK-LABEL: func @in_arms
// CHECK: "use"
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: "later"
// CHECK-NEXT: else
// CHECK-NEXT: memref.dealloc
func.func @in_arms(%c: i1) {
  %m = memref.alloc() : memref<4xf32>
  scf.if %c {
    "use"(%m) : (memref<4xf32>) -> ()
    "later"() : () -> ()
  }
  return
}

// CHECK-LABEL: func @after_quiet_arms
// CHECK: memref.store
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc
func.func @after_quiet_arms(%i: index, %x: f32) {
  %m = memref.alloc() : memref<f32>
  affine.if affine_set<()[n] : (n >= 0)>()[%i] {
    memref.store %x, %m[] : memref<f32>
  }
  return
}

// CHECK-LABEL: func @loops
// CHECK: %[[OUTER:.*]] = memref.alloc
// CHECK: %[[INNER:.*]] = memref.alloc
// CHECK: memref.dealloc %[[INNER]]
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc %[[OUTER]]
func.func @loops(%n: index) {
  %outer = memref.alloc() : memref<4xf32>
  scf.forall (%i) in (%n) {
    %inner = memref.alloc() : memref<4xf32>
    memref.copy %outer, %inner : memref<4xf32> to memref<4xf32>
  }
  return
}

// CHECK-LABEL: func @critical_edge
// CHECK: cf.cond_br %{{.*}}, ^bb1, ^bb2
// CHECK: "use"
// CHECK-NEXT: memref.dealloc
// CHECK: ^bb2:
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: cf.br ^bb3
func.func @critical_edge(%c: i1) {
  %m = memref.alloc() : memref<4xf32>
  cf.cond_br %c, ^use, ^end
^use:
  "use"(%m) : (memref<4xf32>) -> ()
  cf.br ^end
^end:
  return
^unreachable:
  "use"(%m) : (memref<4xf32>) -> ()
  cf.br ^end
}

// A loop with two entries, in which each half replaces the buffer.
// CHECK-LABEL: func @irreducible
// CHECK: ^bb1(%[[LEFT:.*]]: memref<f32>):
// CHECK: memref.dealloc %[[LEFT]]
// CHECK: ^bb2(%[[RIGHT:.*]]: memref<f32>):
// CHECK: memref.dealloc %[[RIGHT]]
// CHECK: ^bb3:
// CHECK-NEXT: memref.dealloc
func.func @irreducible(%c: i1) {
  %m = memref.alloc() : memref<f32>
  cf.cond_br %c, ^left(%m : memref<f32>), ^right(%m : memref<f32>)
^left(%l: memref<f32>):
  %a = bufferization.clone %l : memref<f32> to memref<f32>
  cf.br ^right(%a : memref<f32>)
^right(%r: memref<f32>):
  %b = bufferization.clone %r : memref<f32> to memref<f32>
  cf.cond_br %c, ^left(%b : memref<f32>), ^end
^end:
  return
}

// The old buffer moves into the result on one side and is freed on the other.
// CHECK-LABEL: func @replaced_on_one_side
// CHECK: %[[OLD:.*]] = memref.alloc
// CHECK: %[[RESULT:.*]] = scf.if %{{.*}} -> (memref<f32>)
// CHECK-NEXT: memref.dealloc %[[OLD]]
// CHECK: memref.dealloc %[[RESULT]]
func.func @replaced_on_one_side(%c: i1) {
  %old = memref.alloc() : memref<f32>
  %r = scf.if %c -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    scf.yield %new : memref<f32>
  } else {
    scf.yield %old : memref<f32>
  }
  "use"(%r) : (memref<f32>) -> ()
  return
}

// Two buffers only change places, so the loop borrows them.
// CHECK-LABEL: func @swapped_with_argument
// CHECK: %[[SPARE:.*]] = memref.alloc
// CHECK: -> (memref<f32>, memref<f32>) {
// CHECK: "use"
// CHECK-NEXT: memref.dealloc %[[SPARE]]
func.func @swapped_with_argument(%given: memref<f32>) {
  %spare = memref.alloc() : memref<f32>
  %r:2 = affine.for %i = 0 to 9 iter_args(%a = %given, %b = %spare) -> (memref<f32>, memref<f32>) {
    memref.copy %a, %b : memref<f32> to memref<f32>
    affine.yield %b, %a : memref<f32>, memref<f32>
  }
  "use"(%r#0) : (memref<f32>) -> ()
  return
}

// CHECK-LABEL: func @base_of_merged_view
// CHECK: %[[BASE:[^,]*]], {{.*}} = memref.extract_strided_metadata
// CHECK-NEXT: memref.dealloc %[[BASE]] : memref<f32>
func.func @base_of_merged_view() {
  %r = scf.execute_region -> memref<2xf32, strided<[1], offset: 2>> {
    %m = memref.alloc() : memref<4xf32>
    %v = memref.subview %m[2] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
    scf.yield %v : memref<2xf32, strided<[1], offset: 2>>
  }
  return
}

// CHECK-LABEL: func @region_that_is_not_control_flow
// CHECK: linalg.generic
// CHECK: memref.load
// CHECK-NEXT: memref.dealloc
func.func @region_that_is_not_control_flow(%out: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%out : memref<4xf32>) {
  ^bb0(%x: f32):
    %m = memref.alloc() : memref<f32>
    %v = memref.load %m[] : memref<f32>
    linalg.yield %v : f32
  }
  return
}

// CHECK-LABEL: func @written_on_one_path
// CHECK: memref.dealloc %cast
// CHECK-NEXT: else
// CHECK-NEXT: memref.dealloc %alloc
func.func @written_on_one_path(%c: i1) {
  %m = memref.alloc() : memref<4xf32>
  scf.if %c {
    %cast = memref.cast %m : memref<4xf32> to memref<?xf32>
    memref.dealloc %cast : memref<?xf32>
  }
  return
}
