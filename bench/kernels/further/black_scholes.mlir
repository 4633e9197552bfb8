// Finance: European call and put prices, one loop for each term of the formula, with the tanh form
// of the normal distribution.
//
// arg spot: in f32[N] 50..150
// arg strike: in f32[N] 50..150
// arg years: in f32[N] 0.25..3
// arg call: out f32[N]
// arg put: out f32[N]
// small: N=10000
// large: N=2000000

func.func @kernel(%spot: memref<?xf32>, %strike: memref<?xf32>, %years: memref<?xf32>, %call: memref<?xf32>,
                  %put: memref<?xf32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %f0.3 = arith.constant 0.3 : f32
  %f0.065 = arith.constant 0.065 : f32
  %f0.035677 = arith.constant 0.035677 : f32
  %f0.797885 = arith.constant 0.797885 : f32
  %f1 = arith.constant 1.0 : f32
  %f0.5 = arith.constant 0.5 : f32
  %fm0.02 = arith.constant -0.02 : f32
  %N = memref.dim %spot, %c0 : memref<?xf32>

  %spread = memref.alloc(%N) : memref<?xf32>
  affine.for %i = 0 to %N {
    %1 = affine.load %years[%i] : memref<?xf32>
    %2 = math.sqrt %1 : f32
    %3 = arith.mulf %2, %f0.3 : f32
    affine.store %3, %spread[%i] : memref<?xf32>
  }
  %d1 = memref.alloc(%N) : memref<?xf32>
  affine.for %i = 0 to %N {
    %1 = affine.load %spot[%i] : memref<?xf32>
    %2 = affine.load %strike[%i] : memref<?xf32>
    %3 = arith.divf %1, %2 : f32
    %4 = math.log %3 : f32
    %5 = affine.load %years[%i] : memref<?xf32>
    %6 = arith.mulf %5, %f0.065 : f32
    %7 = arith.addf %4, %6 : f32
    %8 = affine.load %spread[%i] : memref<?xf32>
    %9 = arith.divf %7, %8 : f32
    affine.store %9, %d1[%i] : memref<?xf32>
  }
  %n1 = memref.alloc(%N) : memref<?xf32>
  affine.for %i = 0 to %N {
    %1 = affine.load %d1[%i] : memref<?xf32>
    %2 = arith.mulf %1, %1 : f32
    %3 = arith.mulf %2, %f0.035677 : f32
    %4 = arith.addf %3, %f0.797885 : f32
    %5 = arith.mulf %1, %4 : f32
    %6 = math.tanh %5 : f32
    %7 = arith.addf %6, %f1 : f32
    %8 = arith.mulf %7, %f0.5 : f32
    affine.store %8, %n1[%i] : memref<?xf32>
  }
  %n2 = memref.alloc(%N) : memref<?xf32>
  affine.for %i = 0 to %N {
    %1 = affine.load %d1[%i] : memref<?xf32>
    %2 = affine.load %spread[%i] : memref<?xf32>
    %3 = arith.subf %1, %2 : f32
    %4 = arith.mulf %3, %3 : f32
    %5 = arith.mulf %4, %f0.035677 : f32
    %6 = arith.addf %5, %f0.797885 : f32
    %7 = arith.mulf %3, %6 : f32
    %8 = math.tanh %7 : f32
    %9 = arith.addf %8, %f1 : f32
    %10 = arith.mulf %9, %f0.5 : f32
    affine.store %10, %n2[%i] : memref<?xf32>
  }
  %present = memref.alloc(%N) : memref<?xf32>
  affine.for %i = 0 to %N {
    %1 = affine.load %strike[%i] : memref<?xf32>
    %2 = affine.load %years[%i] : memref<?xf32>
    %3 = arith.mulf %2, %fm0.02 : f32
    %4 = math.exp %3 : f32
    %5 = arith.mulf %1, %4 : f32
    affine.store %5, %present[%i] : memref<?xf32>
  }
  affine.for %i = 0 to %N {
    %1 = affine.load %spot[%i] : memref<?xf32>
    %2 = affine.load %n1[%i] : memref<?xf32>
    %3 = arith.mulf %1, %2 : f32
    %4 = affine.load %present[%i] : memref<?xf32>
    %5 = affine.load %n2[%i] : memref<?xf32>
    %6 = arith.mulf %4, %5 : f32
    %7 = arith.subf %3, %6 : f32
    affine.store %7, %call[%i] : memref<?xf32>
  }
  affine.for %i = 0 to %N {
    %1 = affine.load %call[%i] : memref<?xf32>
    %2 = affine.load %spot[%i] : memref<?xf32>
    %3 = arith.subf %1, %2 : f32
    %4 = affine.load %present[%i] : memref<?xf32>
    %5 = arith.addf %3, %4 : f32
    affine.store %5, %put[%i] : memref<?xf32>
  }
  return
}
