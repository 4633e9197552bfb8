// The forms of fusion, and what becomes of the temporaries.

// RUN: tenure-opt %s --tenure-fuse --canonicalize | FileCheck %s

!grid = memref<?x?xf32>
#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// A transpose and a copy fold into their reader, on sizes known only from the ops.
// CHECK-LABEL: func @inlines_through_linalg(
// CHECK-NOT: memref.alloc
// CHECK: affine.for %[[I:.*]] = 0
// CHECK-NEXT: affine.for %[[J:.*]] = 0
// CHECK-NEXT: affine.load %arg0[%[[J]], %[[I]]]
// CHECK-NEXT: math.exp
// CHECK-NEXT: affine.store %{{.*}}, %arg1[%[[I]], %[[J]]]
// CHECK-NOT: affine.for
func.func @inlines_through_linalg(%x: !grid {llvm.noalias}, %y: !grid, %m: index, %n: index) {
  %t = memref.alloc(%m, %n) : !grid
  %e = memref.alloc(%m, %n) : !grid
  linalg.transpose ins(%x : !grid) outs(%t : !grid) permutation = [1, 0]
  linalg.exp ins(%t : !grid) outs(%e : !grid)
  memref.copy %e, %y : !grid to !grid
  return
}

// A costly producer with two readers is computed once, a row at a time; the total
// becomes a value that the loop carries. The written frees stay balanced.
// CHECK-LABEL: func @contracts_to_row_and_scalar(
// CHECK: affine.for
// CHECK-NEXT: %[[ROW:.*]] = memref.alloc({{.*}} : memref<?xf32>
// CHECK-NEXT: affine.for {{.*}} iter_args
// CHECK: math.exp
// CHECK: affine.for
// CHECK-NOT: math.exp
// CHECK: arith.divf
// CHECK: memref.dealloc %[[ROW]]
// CHECK-NOT: memref.dealloc
func.func @contracts_to_row_and_scalar(%x: !grid {llvm.noalias}, %y: !grid, %m: index, %n: index) {
  %zero = arith.constant 0.0 : f32
  %e = memref.alloc(%m, %n) : !grid
  %sum = memref.alloc(%m) : memref<?xf32>
  linalg.exp ins(%x : !grid) outs(%e : !grid)
  linalg.fill ins(%zero : f32) outs(%sum : memref<?xf32>)
  linalg.reduce { arith.addf } ins(%e : !grid) outs(%sum : memref<?xf32>) dimensions = [1]
  linalg.generic {indexing_maps = [#id, #row, #id], iterator_types = ["parallel", "parallel"]}
      ins(%e, %sum : !grid, memref<?xf32>) outs(%y : !grid) {
  ^bb0(%a: f32, %b: f32, %unused: f32):
    %q = arith.divf %a, %b : f32
    linalg.yield %q : f32
  }
  memref.dealloc %e : !grid
  memref.dealloc %sum : memref<?xf32>
  return
}

// CHECK-LABEL: func @slides_a_window(
// CHECK: memref.alloc({{.*}}tenure.window} : memref<3x?xf32>
// CHECK: affine.for
// CHECK: math.exp
// CHECK: affine.if
// CHECK: arith.subf
// CHECK: tenure.warm_up = 2
func.func @slides_a_window(%x: !grid {llvm.noalias}, %y: !grid, %m: index, %n: index) {
  %t = memref.alloc(%m, %n) : !grid
  linalg.exp ins(%x : !grid) outs(%t : !grid)
  affine.for %i = 1 to affine_map<()[m] -> (m - 1)>()[%m] {
    affine.for %j = 0 to %n {
      %up = affine.load %t[%i - 1, %j] : !grid
      %down = affine.load %t[%i + 1, %j] : !grid
      %d = arith.subf %up, %down : f32
      affine.store %d, %y[%i, %j] : !grid
    }
  }
  return
}

// CHECK-LABEL: func @merges_siblings_with_results(
// CHECK: %[[BOTH:.*]]:2 = affine.for
// CHECK-NOT: affine.for
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @merges_siblings_with_results(%x: memref<?xf32>, %n: index, %start: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%total = %start) -> f32 {
    %v = memref.load %x[%i] : memref<?xf32>
    %next = arith.addf %total, %v : f32
    scf.yield %next : f32
  }
  %most = affine.for %i = 0 to %n iter_args(%total = %start) -> f32 {
    %v = affine.load %x[%i] : memref<?xf32>
    %next = arith.maximumf %total, %v : f32
    affine.yield %next : f32
  }
  return %sum, %most : f32, f32
}

// CHECK-LABEL: func @sees_through_views(
// CHECK-NOT: memref.alloc
// CHECK: affine.for %[[I:.*]] = 0 to 12
// CHECK-NEXT: affine.load %arg0[%[[I]] floordiv 4 + 1, %[[I]] mod 4]
// CHECK-NOT: affine.for
func.func @sees_through_views(%x: memref<6x4xf32> {llvm.noalias}, %y: memref<12xf32>) {
  %t = memref.alloc() : memref<6x4xf32>
  linalg.exp ins(%x : memref<6x4xf32>) outs(%t : memref<6x4xf32>)
  %flat = memref.collapse_shape %t [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %part = memref.subview %flat[4] [12] [1] : memref<24xf32> to memref<12xf32, strided<[1], offset: 4>>
  memref.copy %part, %y : memref<12xf32, strided<[1], offset: 4>> to memref<12xf32>
  return
}

// A buffer that escapes is still filled. Each full overwrite of a temporary is an
// array of its own, so reusing one ties nothing together.
// CHECK-LABEL: func @keeps_what_escapes(
// CHECK: %[[KEPT:.*]] = memref.alloc
// CHECK-NOT: memref.alloc
// CHECK: affine.for
// CHECK-NOT: affine.for
// CHECK: affine.store %{{.*}}, %[[KEPT]]
// CHECK-NOT: affine.for
// CHECK: return %[[KEPT]]
func.func @keeps_what_escapes(%x: memref<9xf32> {llvm.noalias}, %y: memref<9xf32>) -> memref<9xf32> {
  %kept = memref.alloc() : memref<9xf32>
  %t = memref.alloc() : memref<9xf32>
  linalg.exp ins(%x : memref<9xf32>) outs(%t : memref<9xf32>)
  linalg.sqrt ins(%t : memref<9xf32>) outs(%kept : memref<9xf32>)
  linalg.log ins(%kept : memref<9xf32>) outs(%t : memref<9xf32>)
  memref.copy %t, %y : memref<9xf32> to memref<9xf32>
  return %kept : memref<9xf32>
}

// The size is no affine symbol here, so the fused loop is an scf.for.
// CHECK-LABEL: func @fuses_in_a_task_in_a_while(
// CHECK: async.execute
// CHECK-NOT: memref.alloc
// CHECK: scf.for
// CHECK-NOT: {{scf.for|linalg}}
func.func @fuses_in_a_task_in_a_while(%x: memref<?xf32> {llvm.noalias}, %y: memref<?xf32>, %start: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.while (%n = %start) : (index) -> index {
    %more = arith.cmpi sgt, %n, %c0 : index
    scf.condition(%more) %n : index
  } do {
  ^bb0(%n: index):
    %done = async.execute {
      %t = memref.alloc(%n) : memref<?xf32>
      %head = memref.subview %x[0] [%n] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
      linalg.exp ins(%head : memref<?xf32, strided<[1]>>) outs(%t : memref<?xf32>)
      scf.parallel (%i) = (%c0) to (%n) step (%c1) {
        %v = memref.load %t[%i] : memref<?xf32>
        memref.store %v, %y[%i] : memref<?xf32>
      }
      async.yield
    }
    async.await %done : !async.token
    %less = arith.subi %n, %c1 : index
    scf.yield %less : index
  }
  return
}

// Only the triangle's bounds show that the second nest reads nothing ahead.
// CHECK-LABEL: func @asks_isl(
// CHECK: affine.for %[[I:.*]] = 0 to 50
// CHECK-NOT: affine.for %{{.*}} = 0 to 50
func.func @asks_isl(%a: memref<50x50xf32>, %v: f32) {
  affine.for %i = 0 to 50 {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      affine.store %v, %a[%i, %j] : memref<50x50xf32>
    }
  }
  affine.for %i = 0 to 50 {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      %mirrored = affine.load %a[%j, %i] : memref<50x50xf32>
      affine.store %mirrored, %a[%i, %j] : memref<50x50xf32>
    }
  }
  return
}
