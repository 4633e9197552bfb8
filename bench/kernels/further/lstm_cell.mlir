// Sequence models: one LSTM step for a batch, with the weights stored one gate row after another.
//
// arg x: in f32[64,256] -1..1
// arg w: in f32[1024,256] -0.1..0.1
// arg bias: in f32[1024] -0.5..0.5
// arg cell: inout f32[64,256] -1..1
// arg hidden: out f32[64,256]

func.func @kernel(%x: memref<64x256xf32>, %w: memref<1024x256xf32>, %bias: memref<1024xf32>,
                  %cell: memref<64x256xf32>, %hidden: memref<64x256xf32>)
    attributes {llvm.emit_c_interface} {
  %f0 = arith.constant 0.0 : f32
  %f1 = arith.constant 1.0 : f32

  %gates = memref.alloc() : memref<64x1024xf32>
  affine.for %i = 0 to 64 { affine.for %j = 0 to 1024 {
    %1 = affine.load %bias[%j] : memref<1024xf32>
    affine.store %1, %gates[%i, %j] : memref<64x1024xf32>
  } }
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                                 affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %w : memref<64x256xf32>, memref<1024x256xf32>) outs(%gates : memref<64x1024xf32>)
  %open = memref.alloc() : memref<64x768xf32>
  affine.for %i = 0 to 64 { affine.for %j = 0 to 768 {
    %1 = affine.load %gates[%i, %j] : memref<64x1024xf32>
    %2 = arith.subf %f0, %1 : f32
    %3 = math.exp %2 : f32
    %4 = arith.addf %3, %f1 : f32
    %5 = arith.divf %f1, %4 : f32
    affine.store %5, %open[%i, %j] : memref<64x768xf32>
  } }
  affine.for %i = 0 to 64 { affine.for %j = 0 to 256 {
    %1 = affine.load %open[%i, %j] : memref<64x768xf32>
    %2 = affine.load %cell[%i, %j] : memref<64x256xf32>
    %3 = arith.mulf %1, %2 : f32
    %4 = affine.load %open[%i, %j + 256] : memref<64x768xf32>
    %5 = affine.load %gates[%i, %j + 768] : memref<64x1024xf32>
    %6 = math.tanh %5 : f32
    %7 = arith.mulf %4, %6 : f32
    %8 = arith.addf %3, %7 : f32
    affine.store %8, %cell[%i, %j] : memref<64x256xf32>
  } }
  affine.for %i = 0 to 64 { affine.for %j = 0 to 256 {
    %1 = affine.load %open[%i, %j + 512] : memref<64x768xf32>
    %2 = affine.load %cell[%i, %j] : memref<64x256xf32>
    %3 = math.tanh %2 : f32
    %4 = arith.mulf %1, %3 : f32
    affine.store %4, %hidden[%i, %j] : memref<64x256xf32>
  } }
  return
}
