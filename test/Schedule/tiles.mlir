// The tile that each kind of nest gets, for two widths of vector.

// RUN: tenure-opt %s --tenure-schedule --canonicalize | FileCheck %s -DLANES=8 --check-prefixes=CHECK,AVX2
// RUN: tenure-opt %s --tenure-schedule="vector-bits=512 vector-registers=32" --canonicalize \
// RUN:   | FileCheck %s -DLANES=16

!square = memref<960x960xf32>
!column = memref<960xf32>

// The transposed operand is packed, and the totals stay in registers.
// CHECK-LABEL: func @contraction(
// CHECK: %[[PANEL:.*]] = memref.alloc
// CHECK: vector.store %{{.*}}, %[[PANEL]]
// AVX2: %{{.*}}:12 = scf.for
// CHECK: vector.load %[[PANEL]]
// CHECK: arith.mulf {{.*}} : vector<[[LANES]]xf32>
// CHECK-NOT: fma
// CHECK: memref.dealloc %[[PANEL]]
func.func @contraction(%a: !square, %b: !square, %c: !square {llvm.noalias}) {
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                                 affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : !square, !square) outs(%c : !square)
  return
}

// Each sum keeps its order: a block of rows is transposed, and added lane by lane.
// CHECK-LABEL: func @ordered_sums(
// CHECK: vector.load
// CHECK: vector.shuffle
// CHECK: arith.addf {{.*}} : vector<[[LANES]]xf32>
func.func @ordered_sums(%a: !square, %sums: !column {llvm.noalias}) {
  linalg.reduce { arith.addf } ins(%a : !square) outs(%sums : !column) dimensions = [1]
  return
}

// CHECK-LABEL: func @one_ordered_sum(
// CHECK: iter_args({{.*}}) -> (f32)
// CHECK-NOT: arith.addf {{.*}} vector
// CHECK-LABEL: func @one_free_sum(
// CHECK: iter_args({{.*}}) -> (vector<[[LANES]]xf32>
func.func @one_ordered_sum(%a: !column, %sum: memref<f32> {llvm.noalias}) {
  linalg.reduce { arith.addf } ins(%a : !column) outs(%sum : memref<f32>) dimensions = [0]
  return
}

func.func @one_free_sum(%a: !column, %sum: memref<f32> {llvm.noalias}) {
  linalg.reduce { arith.addf {fastmath = #arith.fastmath<reassoc>} }
      ins(%a : !column) outs(%sum : memref<f32>) dimensions = [0]
  return
}

// CHECK-LABEL: func @transpose(
// CHECK-NOT: memref.load
// CHECK: vector.shuffle
// CHECK-NOT: memref.store
// CHECK: vector.store
func.func @transpose(%a: !square, %b: !square {llvm.noalias}) {
  linalg.transpose ins(%a : !square) outs(%b : !square) permutation = [1, 0]
  return
}

// The loops are written column by column, but run along the rows.
// CHECK-LABEL: func @interchange(
// CHECK: scf.for %[[I:.*]] = %c0
// CHECK: scf.for %[[J:.*]] = %c0
// CHECK: vector.store %{{.*}}, %arg0[%[[I]], %[[J]]]
// CHECK: vector.create_mask
func.func @interchange(%a: memref<?x?xf32>, %m: index, %n: index) {
  affine.for %j = 0 to %n {
    affine.for %i = 0 to %m {
      %v = affine.load %a[%i, %j] : memref<?x?xf32>
      %w = arith.mulf %v, %v : f32
      affine.store %w, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// A division could trap in a lane that is not in use.
// CHECK-LABEL: func @stays_scalar(
// CHECK-NOT: vector
func.func @stays_scalar(%a: memref<?xi32>, %b: memref<?xi32> {llvm.noalias}) {
  linalg.div ins(%a, %a : memref<?xi32>, memref<?xi32>) outs(%b : memref<?xi32>)
  return
}
