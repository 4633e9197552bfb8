// Numerics: the Thomas algorithm on many independent systems, one in each row, with off-diagonals
// of -1.
//
// arg diagonal: in f64[M,N] 3..5
// arg rhs: in f64[M,N] -1..1
// arg x: out f64[M,N]
// small: M=24 N=100
// large: M=4000 N=500

func.func @kernel(%diagonal: memref<?x?xf64>, %rhs: memref<?x?xf64>, %x: memref<?x?xf64>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f1 = arith.constant 1.0 : f64
  %M = memref.dim %diagonal, %c0 : memref<?x?xf64>
  %N = memref.dim %diagonal, %c1 : memref<?x?xf64>

  %pivot = memref.alloc(%M, %N) : memref<?x?xf64>
  %reduced = memref.alloc(%M, %N) : memref<?x?xf64>
  affine.for %i = 0 to %M {
    %1 = affine.load %diagonal[%i, 0] : memref<?x?xf64>
    %2 = arith.divf %f1, %1 : f64
    affine.store %2, %pivot[%i, 0] : memref<?x?xf64>
    %3 = affine.load %rhs[%i, 0] : memref<?x?xf64>
    %4 = affine.load %pivot[%i, 0] : memref<?x?xf64>
    %5 = arith.mulf %3, %4 : f64
    affine.store %5, %reduced[%i, 0] : memref<?x?xf64>
    affine.for %j = 1 to %N {
      %6 = affine.load %diagonal[%i, %j] : memref<?x?xf64>
      %7 = affine.load %pivot[%i, %j - 1] : memref<?x?xf64>
      %8 = arith.subf %6, %7 : f64
      %9 = arith.divf %f1, %8 : f64
      affine.store %9, %pivot[%i, %j] : memref<?x?xf64>
      %10 = affine.load %rhs[%i, %j] : memref<?x?xf64>
      %11 = affine.load %reduced[%i, %j - 1] : memref<?x?xf64>
      %12 = arith.addf %10, %11 : f64
      %13 = arith.mulf %12, %9 : f64
      affine.store %13, %reduced[%i, %j] : memref<?x?xf64>
    }
  }
  affine.for %i = 0 to %M {
    %1 = affine.load %reduced[%i, symbol(%N) - 1] : memref<?x?xf64>
    affine.store %1, %x[%i, symbol(%N) - 1] : memref<?x?xf64>
    affine.for %j = 1 to %N {
      %2 = affine.load %reduced[%i, symbol(%N) - 1 - %j] : memref<?x?xf64>
      %3 = affine.load %pivot[%i, symbol(%N) - 1 - %j] : memref<?x?xf64>
      %4 = affine.load %x[%i, symbol(%N) - %j] : memref<?x?xf64>
      %5 = arith.mulf %3, %4 : f64
      %6 = arith.addf %2, %5 : f64
      affine.store %6, %x[%i, symbol(%N) - 1 - %j] : memref<?x?xf64>
    }
  }
  return
}
