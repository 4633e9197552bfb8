// Which loops run on threads.

// RUN: tenure-opt %s --tenure-fuse --tenure-schedule=threads=0 | FileCheck %s
// RUN: tenure-opt %s --tenure-fuse --tenure-schedule=threads=1 | FileCheck %s --check-prefix=SERIAL

// SERIAL-NOT: tenure.threaded

!grid = memref<?x?xf32>

// CHECK-LABEL: func @small(
// CHECK-NOT: scf.parallel
func.func @small(%a: memref<32x32xf32>) {
  linalg.exp ins(%a : memref<32x32xf32>) outs(%a : memref<32x32xf32>)
  return
}

// CHECK-LABEL: func @total(
// CHECK-NOT: scf.parallel
func.func @total(%a: !grid, %sum: memref<f32> {llvm.noalias}) {
  linalg.reduce { arith.addf } ins(%a : !grid) outs(%sum : memref<f32>) dimensions = [0, 1]
  return
}

// Each chunk has its own window, and fills it before it writes any output.
// CHECK-LABEL: func @stencil(
// CHECK: call @tenureWorkerCount
// CHECK: scf.parallel
// CHECK: %[[WINDOW:.*]] = memref.alloc
// CHECK-NOT: %arg1[
// CHECK: vector.store %{{.*}}, %[[WINDOW]]
// CHECK: vector.store %{{.*}}, %arg1[
// CHECK: memref.dealloc %[[WINDOW]]
// CHECK: tenure.threaded
func.func @stencil(%x: !grid {llvm.noalias}, %y: !grid, %m: index, %n: index) {
  %t = memref.alloc(%m, %n) : !grid
  linalg.exp ins(%x : !grid) outs(%t : !grid)
  affine.for %i = 1 to %m {
    affine.for %j = 0 to %n {
      %up = affine.load %t[%i - 1, %j] : !grid
      %here = affine.load %t[%i, %j] : !grid
      %d = arith.subf %up, %here : f32
      affine.store %d, %y[%i, %j] : !grid
    }
  }
  return
}

// The program's word is taken where the subscripts cannot be analysed.
// CHECK-LABEL: func @declared(
// CHECK: tenure.threaded
func.func @declared(%to: memref<?xindex>, %y: memref<?xf32>, %n: index, %v: f32) {
  scf.forall (%i) in (%n) {
    %at = memref.load %to[%i] : memref<?xindex>
    memref.store %v, %y[%at] : memref<?xf32>
  }
  return
}
