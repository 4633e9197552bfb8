// Astronomy: softened gravitational accelerations between all pairs of bodies, stored as x, y, z,
// mass.
//
// arg body: in f32[N,4] 0.1..1
// arg acc: out f32[N,3]
// small: N=100
// large: N=3000

func.func @kernel(%body: memref<?x4xf32>, %acc: memref<?x3xf32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %f0 = arith.constant 0.0 : f32
  %f0.01 = arith.constant 0.01 : f32
  %N = memref.dim %body, %c0 : memref<?x4xf32>

  affine.for %i = 0 to %N {
    affine.store %f0, %acc[%i, 0] : memref<?x3xf32>
    affine.store %f0, %acc[%i, 1] : memref<?x3xf32>
    affine.store %f0, %acc[%i, 2] : memref<?x3xf32>
    affine.for %j = 0 to %N {
      %1 = affine.load %body[%j, 0] : memref<?x4xf32>
      %2 = affine.load %body[%i, 0] : memref<?x4xf32>
      %3 = arith.subf %1, %2 : f32
      %4 = affine.load %body[%j, 1] : memref<?x4xf32>
      %5 = affine.load %body[%i, 1] : memref<?x4xf32>
      %6 = arith.subf %4, %5 : f32
      %7 = affine.load %body[%j, 2] : memref<?x4xf32>
      %8 = affine.load %body[%i, 2] : memref<?x4xf32>
      %9 = arith.subf %7, %8 : f32
      %10 = arith.mulf %3, %3 : f32
      %11 = arith.mulf %6, %6 : f32
      %12 = arith.addf %10, %11 : f32
      %13 = arith.mulf %9, %9 : f32
      %14 = arith.addf %12, %13 : f32
      %15 = arith.addf %14, %f0.01 : f32
      %16 = affine.load %body[%j, 3] : memref<?x4xf32>
      %17 = math.sqrt %15 : f32
      %18 = arith.mulf %15, %17 : f32
      %19 = arith.divf %16, %18 : f32
      %20 = affine.load %acc[%i, 0] : memref<?x3xf32>
      %21 = arith.mulf %3, %19 : f32
      %22 = arith.addf %20, %21 : f32
      affine.store %22, %acc[%i, 0] : memref<?x3xf32>
      %23 = affine.load %acc[%i, 1] : memref<?x3xf32>
      %24 = arith.mulf %6, %19 : f32
      %25 = arith.addf %23, %24 : f32
      affine.store %25, %acc[%i, 1] : memref<?x3xf32>
      %26 = affine.load %acc[%i, 2] : memref<?x3xf32>
      %27 = arith.mulf %9, %19 : f32
      %28 = arith.addf %26, %27 : f32
      affine.store %28, %acc[%i, 2] : memref<?x3xf32>
    }
  }
  return
}
