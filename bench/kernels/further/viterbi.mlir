// Speech: the score of the best path through a hidden Markov model, to each state at each time.
//
// arg transition: in f32[200,200] -9..0
// arg emission: in f32[400,200] -9..0
// arg score: out f32[400,200]

func.func @kernel(%transition: memref<200x200xf32>, %emission: memref<400x200xf32>,
                  %score: memref<400x200xf32>)
    attributes {llvm.emit_c_interface} {
  %fm1e30 = arith.constant -1.0000000e+30 : f32

  affine.for %j = 0 to 200 {
    %1 = affine.load %emission[0, %j] : memref<400x200xf32>
    affine.store %1, %score[0, %j] : memref<400x200xf32>
  }
  affine.for %t = 1 to 400 { affine.for %j = 0 to 200 {
    affine.store %fm1e30, %score[%t, %j] : memref<400x200xf32>
    affine.for %i = 0 to 200 {
      %1 = affine.load %score[%t, %j] : memref<400x200xf32>
      %2 = affine.load %score[%t - 1, %i] : memref<400x200xf32>
      %3 = affine.load %transition[%i, %j] : memref<200x200xf32>
      %4 = arith.addf %2, %3 : f32
      %5 = arith.maximumf %1, %4 : f32
      affine.store %5, %score[%t, %j] : memref<400x200xf32>
    }
    %6 = affine.load %score[%t, %j] : memref<400x200xf32>
    %7 = affine.load %emission[%t, %j] : memref<400x200xf32>
    %8 = arith.addf %6, %7 : f32
    affine.store %8, %score[%t, %j] : memref<400x200xf32>
  } }
  return
}
