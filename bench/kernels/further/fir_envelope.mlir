// Audio: a 48-tap filter on each channel, rectified, then averaged and decimated by four.
//
// arg signal: in f32[8,120047] -1..1
// arg taps: in f32[48] -0.2..0.2
// arg level: out f32[8,30000]

func.func @kernel(%signal: memref<8x120047xf32>, %taps: memref<48xf32>, %level: memref<8x30000xf32>)
    attributes {llvm.emit_c_interface} {
  %f0 = arith.constant 0.0 : f32
  %f0.25 = arith.constant 0.25 : f32

  %filtered = memref.alloc() : memref<8x120000xf32>
  affine.for %c = 0 to 8 { affine.for %i = 0 to 120000 {
    affine.store %f0, %filtered[%c, %i] : memref<8x120000xf32>
    affine.for %t = 0 to 48 {
      %1 = affine.load %filtered[%c, %i] : memref<8x120000xf32>
      %2 = affine.load %signal[%c, %i + %t] : memref<8x120047xf32>
      %3 = affine.load %taps[%t] : memref<48xf32>
      %4 = arith.mulf %2, %3 : f32
      %5 = arith.addf %1, %4 : f32
      affine.store %5, %filtered[%c, %i] : memref<8x120000xf32>
    }
  } }
  %rectified = memref.alloc() : memref<8x120000xf32>
  affine.for %c = 0 to 8 { affine.for %i = 0 to 120000 {
    %1 = affine.load %filtered[%c, %i] : memref<8x120000xf32>
    %2 = math.absf %1 : f32
    affine.store %2, %rectified[%c, %i] : memref<8x120000xf32>
  } }
  affine.for %c = 0 to 8 { affine.for %i = 0 to 30000 {
    %1 = affine.load %rectified[%c, %i * 4] : memref<8x120000xf32>
    %2 = affine.load %rectified[%c, %i * 4 + 1] : memref<8x120000xf32>
    %3 = arith.addf %1, %2 : f32
    %4 = affine.load %rectified[%c, %i * 4 + 2] : memref<8x120000xf32>
    %5 = arith.addf %3, %4 : f32
    %6 = affine.load %rectified[%c, %i * 4 + 3] : memref<8x120000xf32>
    %7 = arith.addf %5, %6 : f32
    %8 = arith.mulf %7, %f0.25 : f32
    affine.store %8, %level[%c, %i] : memref<8x30000xf32>
  } }
  return
}
