// The options that stock fusion also has.

// RUN: tenure-opt %s --tenure-fuse | FileCheck %s --check-prefixes=ALL,PRODUCER,SIBLING,RECOMPUTED,COSTLY
// RUN: tenure-opt %s --tenure-fuse=mode=producer | FileCheck %s --check-prefixes=ALL,PRODUCER,NO-SIBLING
// RUN: tenure-opt %s --tenure-fuse=mode=sibling | FileCheck %s --check-prefixes=ALL,NO-PRODUCER,SIBLING
// RUN: tenure-opt %s --tenure-fuse=compute-tolerance=0 | FileCheck %s --check-prefixes=ALL,STORED
// RUN: tenure-opt %s --tenure-fuse=maximal | FileCheck %s --check-prefixes=ALL,MAXIMAL
// RUN: tenure-opt %s --tenure-fuse="fast-mem-space=2 local-buf-threshold=1" | FileCheck %s --check-prefixes=ALL,FAST
// RUN: tenure-opt %s --tenure-fuse=fast-mem-space=2 | FileCheck %s --check-prefixes=ALL,PRODUCER

!grid = memref<64x64xf32>
!row = memref<64xf32>

// ALL-LABEL: func @producer(
// PRODUCER: memref.alloc() {{.*}} : memref<64xf32>
// FAST: memref.alloc() {{.*}} : memref<64xf32, 2>
// NO-PRODUCER: memref.alloc() : memref<64x64xf32>
func.func @producer(%x: !grid {llvm.noalias}, %y: !grid) {
  %t = memref.alloc() : !grid
  linalg.exp ins(%x : !grid) outs(%t : !grid)
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %a = affine.load %t[%i, %j] : !grid
      %b = affine.load %t[%i, 63 - %j] : !grid
      %s = arith.addf %a, %b : f32
      affine.store %s, %y[%i, %j] : !grid
    }
  }
  return
}

// ALL-LABEL: func @siblings(
// SIBLING: affine.for
// SIBLING-NOT: {{affine.for|linalg}}
// NO-SIBLING: linalg.exp
// NO-SIBLING-NEXT: linalg.log
func.func @siblings(%x: !row {llvm.noalias}, %y: !row {llvm.noalias}, %z: !row) {
  linalg.exp ins(%x : !row) outs(%y : !row)
  linalg.log ins(%x : !row) outs(%z : !row)
  return
}

// ALL-LABEL: func @cheap_stencil(
// RECOMPUTED-NOT: memref.alloc
// STORED: memref.alloc
func.func @cheap_stencil(%x: !row {llvm.noalias}, %y: !row) {
  %t = memref.alloc() : !row
  linalg.square ins(%x : !row) outs(%t : !row)
  affine.for %i = 0 to 63 {
    %a = affine.load %t[%i] : !row
    %b = affine.load %t[%i + 1] : !row
    %s = arith.addf %a, %b : f32
    affine.store %s, %y[%i] : !row
  }
  return
}

// ALL-LABEL: func @costly_operand(
// COSTLY: linalg.exp
// MAXIMAL-NOT: memref.alloc
// MAXIMAL: math.exp
func.func @costly_operand(%x: !grid {llvm.noalias}, %y: !grid) {
  %t = memref.alloc() : !grid
  linalg.exp ins(%x : !grid) outs(%t : !grid)
  linalg.matmul ins(%x, %t : !grid, !grid) outs(%y : !grid)
  return
}
