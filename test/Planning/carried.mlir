// RUN: tenure-opt %s --tenure-reuse-buffers | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy

!row = memref<?xf32>

// CHECK-LABEL: func @own_start
// CHECK: %[[ONLY:.*]] = memref.alloc
// CHECK: affine.for %{{.*}} = 0 to %arg1 {
// CHECK-NEXT: linalg.exp ins(%[[ONLY]] : {{.*}}) outs(%[[ONLY]] :
// CHECK: return %[[ONLY]]
func.func @own_start(%n: index, %trips: index, %x: f32) -> !row {
  %start = memref.alloc(%n) : !row
  linalg.fill ins(%x : f32) outs(%start : !row)
  %last = affine.for %t = 0 to %trips iter_args(%old = %start) -> !row {
    %new = memref.alloc(%n) : !row
    linalg.exp ins(%old : !row) outs(%new : !row)
    memref.dealloc %old : !row
    affine.yield %new : !row
  }
  return %last : !row
}

// With no trip, the caller gets its own buffer back. Two steps share the copy.
// CHECK-LABEL: func @borrowed_start
// CHECK: %[[ONLY:.*]] = memref.alloc
// CHECK: memref.copy %arg0, %[[ONLY]]
// CHECK: %[[RESULT:.*]] = arith.select %{{.*}}, %[[ONLY]], %arg0
// CHECK: scf.for
// CHECK: return %[[RESULT]]
func.func @borrowed_start(%start: !row, %trips: index) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %t = %c0 to %trips step %c1 iter_args(%old = %start) -> !row {
    %n = memref.dim %old, %c0 : !row
    %half = memref.alloc(%n) : !row
    linalg.exp ins(%old : !row) outs(%half : !row)
    %new = memref.alloc(%n) : !row
    linalg.abs ins(%half : !row) outs(%new : !row)
    scf.yield %new : !row
  }
  return %last : !row
}

// Nothing says that the start has %n elements, so the buffer fits both sizes.
// CHECK-LABEL: func @start_of_another_size
// CHECK: %[[SIZE:.*]] = arith.maxui
// CHECK: memref.alloc(%[[SIZE]])
// CHECK: memref.copy %arg0
// CHECK: scf.while (%{{[^,]*}}) : (f32) -> ()
func.func @start_of_another_size(%start: !row, %n: index, %goal: f32, %first: f32) -> f32 {
  %last = scf.while (%row = %start, %error = %first) : (!row, f32) -> !row {
    %far = arith.cmpf ogt, %error, %goal : f32
    scf.condition(%far) %row : !row
  } do {
  ^bb0(%old: !row):
    %new = memref.alloc(%n) : !row
    affine.for %i = 0 to %n {
      %x = affine.load %old[%i] : !row
      %y = math.sqrt %x : f32
      affine.store %y, %new[%i] : !row
    }
    %error = affine.load %new[0] : !row
    scf.yield %new, %error : !row, f32
  }
  %x = affine.load %last[1] : !row
  return %x : f32
}

// The first trip's store must reach the caller.
// CHECK-LABEL: func @writes_its_start
// CHECK: scf.for {{.*}} iter_args
// CHECK: memref.alloc
func.func @writes_its_start(%start: !row, %n: index, %x: f32) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %t = %c0 to %n step %c1 iter_args(%old = %start) -> !row {
    memref.store %x, %old[%t] : !row
    %new = memref.alloc(%n) : !row
    linalg.exp ins(%old : !row) outs(%new : !row)
    scf.yield %new : !row
  }
  return %last : !row
}

// CHECK-LABEL: func @grows
// CHECK: scf.for {{.*}} iter_args
// CHECK: memref.alloc
func.func @grows(%start: !row, %n: index, %x: f32) -> !row {
  %c1 = arith.constant 1 : index
  %last = scf.for %t = %c1 to %n step %c1 iter_args(%old = %start) -> !row {
    %new = memref.alloc(%t) : !row
    linalg.fill ins(%x : f32) outs(%new : !row)
    scf.yield %new : !row
  }
  return %last : !row
}
