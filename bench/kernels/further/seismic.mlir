// Geophysics: one step of the acoustic wave equation with a 13-point Laplacian and a damping
// layer.
//
// arg now: in f32[124,164,204] -1..1
// arg before: in f32[120,160,200] -1..1
// arg speed: in f32[120,160,200] 0.1..0.2
// arg damping: in f32[200] 0.9..1
// arg next: out f32[120,160,200]

func.func @kernel(%now: memref<124x164x204xf32>, %before: memref<120x160x200xf32>,
                  %speed: memref<120x160x200xf32>, %damping: memref<200xf32>, %next: memref<120x160x200xf32>)
    attributes {llvm.emit_c_interface} {
  %fm7.5 = arith.constant -7.5 : f32
  %f1.33333 = arith.constant 1.333333 : f32
  %fm0.083333 = arith.constant -0.083333 : f32
  %f2 = arith.constant 2.0 : f32

  %laplacian = memref.alloc() : memref<120x160x200xf32>
  affine.for %z = 0 to 120 { affine.for %y = 0 to 160 { affine.for %x = 0 to 200 {
    %1 = affine.load %now[%z + 2, %y + 2, %x + 2] : memref<124x164x204xf32>
    %2 = arith.mulf %1, %fm7.5 : f32
    %3 = affine.load %now[%z + 3, %y + 2, %x + 2] : memref<124x164x204xf32>
    %4 = affine.load %now[%z + 1, %y + 2, %x + 2] : memref<124x164x204xf32>
    %5 = arith.addf %3, %4 : f32
    %6 = affine.load %now[%z + 2, %y + 3, %x + 2] : memref<124x164x204xf32>
    %7 = arith.addf %5, %6 : f32
    %8 = affine.load %now[%z + 2, %y + 1, %x + 2] : memref<124x164x204xf32>
    %9 = arith.addf %7, %8 : f32
    %10 = affine.load %now[%z + 2, %y + 2, %x + 3] : memref<124x164x204xf32>
    %11 = arith.addf %9, %10 : f32
    %12 = affine.load %now[%z + 2, %y + 2, %x + 1] : memref<124x164x204xf32>
    %13 = arith.addf %11, %12 : f32
    %14 = arith.mulf %13, %f1.33333 : f32
    %15 = arith.addf %2, %14 : f32
    %16 = affine.load %now[%z + 4, %y + 2, %x + 2] : memref<124x164x204xf32>
    %17 = affine.load %now[%z, %y + 2, %x + 2] : memref<124x164x204xf32>
    %18 = arith.addf %16, %17 : f32
    %19 = affine.load %now[%z + 2, %y + 4, %x + 2] : memref<124x164x204xf32>
    %20 = arith.addf %18, %19 : f32
    %21 = affine.load %now[%z + 2, %y, %x + 2] : memref<124x164x204xf32>
    %22 = arith.addf %20, %21 : f32
    %23 = affine.load %now[%z + 2, %y + 2, %x + 4] : memref<124x164x204xf32>
    %24 = arith.addf %22, %23 : f32
    %25 = affine.load %now[%z + 2, %y + 2, %x] : memref<124x164x204xf32>
    %26 = arith.addf %24, %25 : f32
    %27 = arith.mulf %26, %fm0.083333 : f32
    %28 = arith.addf %15, %27 : f32
    affine.store %28, %laplacian[%z, %y, %x] : memref<120x160x200xf32>
  } } }
  %free = memref.alloc() : memref<120x160x200xf32>
  affine.for %z = 0 to 120 { affine.for %y = 0 to 160 { affine.for %x = 0 to 200 {
    %1 = affine.load %now[%z + 2, %y + 2, %x + 2] : memref<124x164x204xf32>
    %2 = arith.mulf %1, %f2 : f32
    %3 = affine.load %before[%z, %y, %x] : memref<120x160x200xf32>
    %4 = arith.subf %2, %3 : f32
    %5 = affine.load %speed[%z, %y, %x] : memref<120x160x200xf32>
    %6 = affine.load %laplacian[%z, %y, %x] : memref<120x160x200xf32>
    %7 = arith.mulf %5, %6 : f32
    %8 = arith.addf %4, %7 : f32
    affine.store %8, %free[%z, %y, %x] : memref<120x160x200xf32>
  } } }
  affine.for %z = 0 to 120 { affine.for %y = 0 to 160 { affine.for %x = 0 to 200 {
    %1 = affine.load %free[%z, %y, %x] : memref<120x160x200xf32>
    %2 = affine.load %damping[%x] : memref<200xf32>
    %3 = arith.mulf %1, %2 : f32
    affine.store %3, %next[%z, %y, %x] : memref<120x160x200xf32>
  } } }
  return
}
