// RUN: tenure-opt %s --tenure-reuse-buffers | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy

!grid = memref<64x64xf32>

// CHECK-LABEL: func @elementwise_chain
// CHECK: %[[ONLY:.*]] = memref.alloc
// CHECK: linalg.abs ins(%[[ONLY]] : {{.*}}) outs(%[[ONLY]] :
// CHECK-NEXT: return %[[ONLY]]
func.func @elementwise_chain(%in: memref<?xf32>, %n: index, %same: index) -> memref<?xf32> {
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%same) : memref<?xf32>
  linalg.exp ins(%in : memref<?xf32>) outs(%a : memref<?xf32>)
  linalg.abs ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  memref.dealloc %a : memref<?xf32>
  return %b : memref<?xf32>
}

// Each row is read whole before any of it is written.
// CHECK-LABEL: func @row_by_row
// CHECK: memref.alloc
func.func @row_by_row(%in: !grid, %zero: f32) -> !grid {
  %a = memref.alloc() : !grid
  linalg.exp ins(%in : !grid) outs(%a : !grid)
  %b = memref.alloc() : !grid
  affine.for %i = 0 to 64 {
    %sum = affine.for %j = 0 to 64 iter_args(%old = %zero) -> f32 {
      %x = affine.load %a[%i, %j] : !grid
      %new = arith.addf %old, %x : f32
      affine.yield %new : f32
    }
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%i, %j] : !grid
      %y = arith.divf %x, %sum : f32
      affine.store %y, %b[%i, %j] : !grid
    }
  }
  return %b : !grid
}

// CHECK-LABEL: func @transposed
// CHECK-COUNT-2: memref.alloc
func.func @transposed(%in: !grid) -> !grid {
  %a = memref.alloc() : !grid
  linalg.exp ins(%in : !grid) outs(%a : !grid)
  %b = memref.alloc() : !grid
  linalg.transpose ins(%a : !grid) outs(%b : !grid) permutation = [1, 0]
  return %b : !grid
}

// The subscripts are equal, but two trips meet on one element.
// CHECK-LABEL: func @element_visited_twice
// CHECK-COUNT-2: memref.alloc
func.func @element_visited_twice(%in: !grid) -> !grid {
  %a = memref.alloc() : !grid
  linalg.exp ins(%in : !grid) outs(%a : !grid)
  %b = memref.alloc() : !grid
  affine.for %i = 0 to 128 {
    %x = affine.load %a[0, %i floordiv 2] : !grid
    %y = arith.negf %x : f32
    affine.store %y, %b[0, %i floordiv 2] : !grid
  }
  return %b : !grid
}

// CHECK-LABEL: func @written_before_read
// CHECK-COUNT-2: memref.alloc
func.func @written_before_read(%in: !grid, %zero: f32) -> !grid {
  %a = memref.alloc() : !grid
  linalg.exp ins(%in : !grid) outs(%a : !grid)
  %b = memref.alloc() : !grid
  affine.for %i = 0 to 64 {
    affine.store %zero, %b[%i, 0] : !grid
    %x = affine.load %a[%i, 0] : !grid
    affine.store %x, %b[%i, 1] : !grid
  }
  return %b : !grid
}

// CHECK-LABEL: func @straight_to_the_output
// CHECK-SAME: %[[OUT:[^:]*]]: memref<64x64xf32> {llvm.noalias}
// CHECK: linalg.matmul {{.*}} outs(%[[OUT]] :
// CHECK: linalg.exp ins(%[[OUT]] : {{.*}}) outs(%[[OUT]] :
func.func @straight_to_the_output(%out: !grid {llvm.noalias}, %in: !grid, %zero: f32) {
  %product = memref.alloc() : !grid
  linalg.fill ins(%zero : f32) outs(%product : !grid)
  linalg.matmul ins(%in, %in : !grid, !grid) outs(%product : !grid)
  %result = memref.alloc() : !grid
  linalg.exp ins(%product : !grid) outs(%result : !grid)
  memref.copy %result, %out : !grid to !grid
  return
}

// CHECK-LABEL: func @output_may_be_the_input
// CHECK: memref.alloc
// CHECK: memref.copy
func.func @output_may_be_the_input(%out: !grid, %in: !grid) {
  %flipped = memref.alloc() : !grid
  linalg.transpose ins(%in : !grid) outs(%flipped : !grid) permutation = [1, 0]
  memref.copy %flipped, %out : !grid to !grid
  return
}

// The last row of the output must keep its values.
// CHECK-LABEL: func @output_written_in_part
// CHECK: memref.alloc
func.func @output_written_in_part(%out: !grid {llvm.noalias}, %in: !grid) {
  %a = memref.alloc() : !grid
  linalg.exp ins(%in : !grid) outs(%a : !grid)
  affine.for %i = 0 to 63 {
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%i, %j] : !grid
      affine.store %x, %out[%i, %j] : !grid
    }
  }
  return
}

// If the assertion fails a task, its owner sees the output untouched.
// CHECK-LABEL: func @failure_before_the_copy
// CHECK: memref.alloc
// CHECK: memref.copy
func.func @failure_before_the_copy(%out: !grid, %x: f32, %ok: i1) {
  %a = memref.alloc() : !grid
  linalg.fill ins(%x : f32) outs(%a : !grid)
  cf.assert %ok, "not ok"
  memref.copy %a, %out : !grid to !grid
  return
}

// CHECK-LABEL: func @unchanged_copy
// CHECK: load %arg0
func.func @unchanged_copy(%in: !grid, %i: index) -> f32 {
  %copy = memref.alloc() : !grid
  memref.copy %in, %copy : !grid to !grid
  %x = memref.load %copy[%i, %i] : !grid
  return %x : f32
}

// CHECK-LABEL: func @source_may_change
// CHECK: memref.alloc
// CHECK: memref.copy
func.func @source_may_change(%in: !grid, %other: !grid, %i: index, %y: f32) -> f32 {
  %copy = memref.alloc() : !grid
  memref.copy %in, %copy : !grid to !grid
  memref.store %y, %other[%i, %i] : !grid
  %x = memref.load %copy[%i, %i] : !grid
  return %x : f32
}
