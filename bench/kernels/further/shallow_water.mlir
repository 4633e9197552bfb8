// Fluids: one step of the shallow-water equations on a staggered grid, through mass fluxes and the
// Bernoulli potential.
//
// arg h: in f64[H,W] 0.5..1.5
// arg u: in f64[H,W] 0.5..1.5
// arg v: in f64[H,W] 0.5..1.5
// arg h_next: inout f64[H,W] 0..1
// arg u_next: inout f64[H,W] 0..1
// arg v_next: inout f64[H,W] 0..1
// small: H=40 W=90
// large: H=900 W=1300

func.func @kernel(%h: memref<?x?xf64>, %u: memref<?x?xf64>, %v: memref<?x?xf64>, %h_next: memref<?x?xf64>,
                  %u_next: memref<?x?xf64>, %v_next: memref<?x?xf64>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f0.5 = arith.constant 0.5 : f64
  %f9.81 = arith.constant 9.81 : f64
  %f0.01 = arith.constant 0.01 : f64
  %H = memref.dim %h, %c0 : memref<?x?xf64>
  %W = memref.dim %h, %c1 : memref<?x?xf64>

  %flux_x = memref.alloc(%H, %W) : memref<?x?xf64>
  affine.for %i = 0 to %H { affine.for %j = 0 to affine_map<()[n] -> (n - 1)>()[%W] {
    %1 = affine.load %h[%i, %j] : memref<?x?xf64>
    %2 = affine.load %h[%i, %j + 1] : memref<?x?xf64>
    %3 = arith.addf %1, %2 : f64
    %4 = arith.mulf %3, %f0.5 : f64
    %5 = affine.load %u[%i, %j] : memref<?x?xf64>
    %6 = arith.mulf %4, %5 : f64
    affine.store %6, %flux_x[%i, %j] : memref<?x?xf64>
  } }
  %flux_y = memref.alloc(%H, %W) : memref<?x?xf64>
  affine.for %i = 0 to affine_map<()[n] -> (n - 1)>()[%H] { affine.for %j = 0 to %W {
    %1 = affine.load %h[%i, %j] : memref<?x?xf64>
    %2 = affine.load %h[%i + 1, %j] : memref<?x?xf64>
    %3 = arith.addf %1, %2 : f64
    %4 = arith.mulf %3, %f0.5 : f64
    %5 = affine.load %v[%i, %j] : memref<?x?xf64>
    %6 = arith.mulf %4, %5 : f64
    affine.store %6, %flux_y[%i, %j] : memref<?x?xf64>
  } }
  %potential = memref.alloc(%H, %W) : memref<?x?xf64>
  affine.for %i = 0 to %H { affine.for %j = 0 to %W {
    %1 = affine.load %u[%i, %j] : memref<?x?xf64>
    %2 = affine.load %v[%i, %j] : memref<?x?xf64>
    %3 = affine.load %h[%i, %j] : memref<?x?xf64>
    %4 = arith.mulf %3, %f9.81 : f64
    %5 = arith.mulf %1, %1 : f64
    %6 = arith.mulf %2, %2 : f64
    %7 = arith.addf %5, %6 : f64
    %8 = arith.mulf %7, %f0.5 : f64
    %9 = arith.addf %4, %8 : f64
    affine.store %9, %potential[%i, %j] : memref<?x?xf64>
  } }
  affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%H] { affine.for %j = 1 to affine_map<()[n] -> (n - 1)>()[%W] {
    %1 = affine.load %h[%i, %j] : memref<?x?xf64>
    %2 = affine.load %flux_x[%i, %j] : memref<?x?xf64>
    %3 = affine.load %flux_x[%i, %j - 1] : memref<?x?xf64>
    %4 = arith.subf %2, %3 : f64
    %5 = affine.load %flux_y[%i, %j] : memref<?x?xf64>
    %6 = arith.addf %4, %5 : f64
    %7 = affine.load %flux_y[%i - 1, %j] : memref<?x?xf64>
    %8 = arith.subf %6, %7 : f64
    %9 = arith.mulf %8, %f0.01 : f64
    %10 = arith.subf %1, %9 : f64
    affine.store %10, %h_next[%i, %j] : memref<?x?xf64>
  } }
  affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%H] { affine.for %j = 1 to affine_map<()[n] -> (n - 1)>()[%W] {
    %1 = affine.load %u[%i, %j] : memref<?x?xf64>
    %2 = affine.load %potential[%i, %j + 1] : memref<?x?xf64>
    %3 = affine.load %potential[%i, %j] : memref<?x?xf64>
    %4 = arith.subf %2, %3 : f64
    %5 = arith.mulf %4, %f0.01 : f64
    %6 = arith.subf %1, %5 : f64
    affine.store %6, %u_next[%i, %j] : memref<?x?xf64>
  } }
  affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%H] { affine.for %j = 1 to affine_map<()[n] -> (n - 1)>()[%W] {
    %1 = affine.load %v[%i, %j] : memref<?x?xf64>
    %2 = affine.load %potential[%i + 1, %j] : memref<?x?xf64>
    %3 = affine.load %potential[%i, %j] : memref<?x?xf64>
    %4 = arith.subf %2, %3 : f64
    %5 = arith.mulf %4, %f0.01 : f64
    %6 = arith.subf %1, %5 : f64
    affine.store %6, %v_next[%i, %j] : memref<?x?xf64>
  } }
  return
}
