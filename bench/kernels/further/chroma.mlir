// Colour: interleaved RGB to a luma plane and two chroma planes at half resolution.
//
// arg rgb: in f32[1080,1920,3] 0..1
// arg luma: out f32[1080,1920]
// arg blue: out f32[540,960]
// arg red: out f32[540,960]

func.func @kernel(%rgb: memref<1080x1920x3xf32>, %luma: memref<1080x1920xf32>, %blue: memref<540x960xf32>,
                  %red: memref<540x960xf32>)
    attributes {llvm.emit_c_interface} {
  %f0.299 = arith.constant 0.299 : f32
  %f0.587 = arith.constant 0.587 : f32
  %f0.114 = arith.constant 0.114 : f32
  %f0.564 = arith.constant 0.564 : f32
  %f0.25 = arith.constant 0.25 : f32
  %f0.713 = arith.constant 0.713 : f32

  affine.for %i = 0 to 1080 { affine.for %j = 0 to 1920 {
    %1 = affine.load %rgb[%i, %j, 0] : memref<1080x1920x3xf32>
    %2 = arith.mulf %1, %f0.299 : f32
    %3 = affine.load %rgb[%i, %j, 1] : memref<1080x1920x3xf32>
    %4 = arith.mulf %3, %f0.587 : f32
    %5 = arith.addf %2, %4 : f32
    %6 = affine.load %rgb[%i, %j, 2] : memref<1080x1920x3xf32>
    %7 = arith.mulf %6, %f0.114 : f32
    %8 = arith.addf %5, %7 : f32
    affine.store %8, %luma[%i, %j] : memref<1080x1920xf32>
  } }
  %full_blue = memref.alloc() : memref<1080x1920xf32>
  affine.for %i = 0 to 1080 { affine.for %j = 0 to 1920 {
    %1 = affine.load %rgb[%i, %j, 2] : memref<1080x1920x3xf32>
    %2 = affine.load %luma[%i, %j] : memref<1080x1920xf32>
    %3 = arith.subf %1, %2 : f32
    %4 = arith.mulf %3, %f0.564 : f32
    affine.store %4, %full_blue[%i, %j] : memref<1080x1920xf32>
  } }
  affine.for %i = 0 to 540 { affine.for %j = 0 to 960 {
    %1 = affine.load %full_blue[%i * 2, %j * 2] : memref<1080x1920xf32>
    %2 = affine.load %full_blue[%i * 2, %j * 2 + 1] : memref<1080x1920xf32>
    %3 = arith.addf %1, %2 : f32
    %4 = affine.load %full_blue[%i * 2 + 1, %j * 2] : memref<1080x1920xf32>
    %5 = arith.addf %3, %4 : f32
    %6 = affine.load %full_blue[%i * 2 + 1, %j * 2 + 1] : memref<1080x1920xf32>
    %7 = arith.addf %5, %6 : f32
    %8 = arith.mulf %7, %f0.25 : f32
    affine.store %8, %blue[%i, %j] : memref<540x960xf32>
  } }
  %full_red = memref.alloc() : memref<1080x1920xf32>
  affine.for %i = 0 to 1080 { affine.for %j = 0 to 1920 {
    %1 = affine.load %rgb[%i, %j, 0] : memref<1080x1920x3xf32>
    %2 = affine.load %luma[%i, %j] : memref<1080x1920xf32>
    %3 = arith.subf %1, %2 : f32
    %4 = arith.mulf %3, %f0.713 : f32
    affine.store %4, %full_red[%i, %j] : memref<1080x1920xf32>
  } }
  affine.for %i = 0 to 540 { affine.for %j = 0 to 960 {
    %1 = affine.load %full_red[%i * 2, %j * 2] : memref<1080x1920xf32>
    %2 = affine.load %full_red[%i * 2, %j * 2 + 1] : memref<1080x1920xf32>
    %3 = arith.addf %1, %2 : f32
    %4 = affine.load %full_red[%i * 2 + 1, %j * 2] : memref<1080x1920xf32>
    %5 = arith.addf %3, %4 : f32
    %6 = affine.load %full_red[%i * 2 + 1, %j * 2 + 1] : memref<1080x1920xf32>
    %7 = arith.addf %5, %6 : f32
    %8 = arith.mulf %7, %f0.25 : f32
    affine.store %8, %red[%i, %j] : memref<540x960xf32>
  } }
  return
}
