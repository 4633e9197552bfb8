// Video coding: the 8x8 transform of every block of a frame, scaled by a quantisation table.
//
// arg frame: in f32[1080,1920] -128..127
// arg basis: in f32[8,8] -0.5..0.5
// arg steps: in f32[8,8] 1..40
// arg levels: out f32[1080,1920]

func.func @kernel(%frame: memref<1080x1920xf32>, %basis: memref<8x8xf32>, %steps: memref<8x8xf32>,
                  %levels: memref<1080x1920xf32>)
    attributes {llvm.emit_c_interface} {
  %f0 = arith.constant 0.0 : f32

  %rows = memref.alloc() : memref<1080x1920xf32>
  affine.for %by = 0 to 135 { affine.for %bx = 0 to 240 { affine.for %u = 0 to 8 { affine.for %v = 0 to 8 {
    affine.store %f0, %rows[%by * 8 + %u, %bx * 8 + %v] : memref<1080x1920xf32>
    affine.for %x = 0 to 8 {
      %1 = affine.load %rows[%by * 8 + %u, %bx * 8 + %v] : memref<1080x1920xf32>
      %2 = affine.load %frame[%by * 8 + %u, %bx * 8 + %x] : memref<1080x1920xf32>
      %3 = affine.load %basis[%v, %x] : memref<8x8xf32>
      %4 = arith.mulf %2, %3 : f32
      %5 = arith.addf %1, %4 : f32
      affine.store %5, %rows[%by * 8 + %u, %bx * 8 + %v] : memref<1080x1920xf32>
    }
  } } } }
  %both = memref.alloc() : memref<1080x1920xf32>
  affine.for %by = 0 to 135 { affine.for %bx = 0 to 240 { affine.for %u = 0 to 8 { affine.for %v = 0 to 8 {
    affine.store %f0, %both[%by * 8 + %u, %bx * 8 + %v] : memref<1080x1920xf32>
    affine.for %y = 0 to 8 {
      %1 = affine.load %both[%by * 8 + %u, %bx * 8 + %v] : memref<1080x1920xf32>
      %2 = affine.load %basis[%u, %y] : memref<8x8xf32>
      %3 = affine.load %rows[%by * 8 + %y, %bx * 8 + %v] : memref<1080x1920xf32>
      %4 = arith.mulf %2, %3 : f32
      %5 = arith.addf %1, %4 : f32
      affine.store %5, %both[%by * 8 + %u, %bx * 8 + %v] : memref<1080x1920xf32>
    }
  } } } }
  affine.for %by = 0 to 135 { affine.for %bx = 0 to 240 { affine.for %u = 0 to 8 { affine.for %v = 0 to 8 {
    %1 = affine.load %both[%by * 8 + %u, %bx * 8 + %v] : memref<1080x1920xf32>
    %2 = affine.load %steps[%u, %v] : memref<8x8xf32>
    %3 = arith.divf %1, %2 : f32
    affine.store %3, %levels[%by * 8 + %u, %bx * 8 + %v] : memref<1080x1920xf32>
  } } } }
  return
}
