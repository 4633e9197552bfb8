// Time steps of an in-place stencil share a sweep, and groups of them run on threads.

// RUN: tenure-opt %s --tenure-schedule="l2-bytes=65536 threads=0" | FileCheck %s
// RUN: tenure-opt %s --tenure-schedule="l2-bytes=65536 threads=1" | FileCheck %s --check-prefix=SERIAL
// DEFINE: %{verify} = env TENURE_NUM_THREADS=4 tenure run %s -e relax --verify
// RUN: %{verify} --input 37 --input 301x1003xf64=random
// RUN: %{verify} --input 37 --input 301x1003xf64=random --threads 3
// RUN: %{verify} --input 3 --input 70x5000xf64=random
// RUN: %{verify} --input 20 --input 3x3xf64=random
// RUN: %{verify} --input 0 --input 1x1xf64=random

// Sweeps, waves, groups, steps, rows, columns.
// CHECK-COUNT-2: scf.for
// CHECK: scf.parallel
// CHECK-COUNT-4: scf.for
// CHECK: tenure.threaded
// SERIAL-COUNT-5: scf.for
// SERIAL-NOT: tenure.threaded
func.func @relax(%steps: index, %grid: memref<?x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %third = arith.constant 0.33 : f64
  %rows = memref.dim %grid, %c0 : memref<?x?xf64>
  %columns = memref.dim %grid, %c1 : memref<?x?xf64>
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to affine_map<()[n] -> (n - 2)>()[%rows] {
      affine.for %j = 0 to affine_map<()[n] -> (n - 1)>()[%columns] {
        %above = affine.load %grid[%i - 1, %j] : memref<?x?xf64>
        %below = affine.load %grid[%i + 2, %j + 1] : memref<?x?xf64>
        %here = affine.load %grid[%i, %j] : memref<?x?xf64>
        %pair = arith.addf %above, %below : f64
        %sum = arith.addf %pair, %here : f64
        %mean = arith.mulf %sum, %third : f64
        affine.store %mean, %grid[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}
