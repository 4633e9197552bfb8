// RUN: tenure-opt %s --tenure-estimate-tasks | FileCheck %s --implicit-check-not=tenure.work

// The bound survives the loop optimisations, so the task can still run inline.
// RUN: tenure-opt %s --tenure-pipeline | FileCheck %s --check-prefix=PIPELINE
// PIPELINE: llvm.func internal @range.task0.inline(

// CHECK-LABEL: @range(
// CHECK:         tenure.work [{{[^,]*, [^,]*}}](%{{[^,]*}})
func.func @range(%buffer: memref<?xf32>, %lo: index, %hi: index, %x: f32) -> !async.token {
  %c1 = arith.constant 1 : index
  %done = async.execute {
    scf.for %i = %lo to %hi step %c1 {
      %old = memref.load %buffer[%i] : memref<?xf32>
      %new = arith.mulf %old, %x : f32
      memref.store %new, %buffer[%i] : memref<?xf32>
    }
    async.yield
  }
  return %done : !async.token
}

// A block that ends at a minimum has a constant bound.
// CHECK-LABEL: @block(
// CHECK:         tenure.work [{{[^,]*}}]()
func.func @block(%buffer: memref<?xf32>, %lo: index, %n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %done = async.execute {
    %full = arith.addi %lo, %c8 : index
    %hi = arith.minsi %n, %full : index
    scf.for %i = %lo to %hi step %c1 {
      memref.store %x, %buffer[%i] : memref<?xf32>
    }
    async.yield
  }
  return
}

// CHECK-LABEL: @waits(
func.func @waits(%token: !async.token) {
  %done = async.execute {
    async.await %token : !async.token
    async.yield
  }
  return
}
