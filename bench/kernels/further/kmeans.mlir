// Clustering: the squared distance from each point to the nearest of 64 centres, through the full
// distance matrix.
//
// arg points: in f32[20000,24] -1..1
// arg centres: in f32[64,24] -1..1
// arg nearest: out f32[20000]

func.func @kernel(%points: memref<20000x24xf32>, %centres: memref<64x24xf32>, %nearest: memref<20000xf32>)
    attributes {llvm.emit_c_interface} {
  %f0 = arith.constant 0.0 : f32
  %f1e30 = arith.constant 1.0000000e+30 : f32

  %distance = memref.alloc() : memref<20000x64xf32>
  affine.for %i = 0 to 20000 { affine.for %c = 0 to 64 {
    affine.store %f0, %distance[%i, %c] : memref<20000x64xf32>
    affine.for %f = 0 to 24 {
      %1 = affine.load %points[%i, %f] : memref<20000x24xf32>
      %2 = affine.load %centres[%c, %f] : memref<64x24xf32>
      %3 = arith.subf %1, %2 : f32
      %4 = affine.load %distance[%i, %c] : memref<20000x64xf32>
      %5 = arith.mulf %3, %3 : f32
      %6 = arith.addf %4, %5 : f32
      affine.store %6, %distance[%i, %c] : memref<20000x64xf32>
    }
  } }
  affine.for %i = 0 to 20000 {
    affine.store %f1e30, %nearest[%i] : memref<20000xf32>
    affine.for %c = 0 to 64 {
      %1 = affine.load %nearest[%i] : memref<20000xf32>
      %2 = affine.load %distance[%i, %c] : memref<20000x64xf32>
      %3 = arith.minimumf %1, %2 : f32
      affine.store %3, %nearest[%i] : memref<20000xf32>
    }
  }
  return
}
