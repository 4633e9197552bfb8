// Statistics: the correlation matrix of the columns of a table.
//
// arg table: in f64[N,M] -1..3
// arg result: out f64[M,M]
// small: N=120 M=30
// large: N=3000 M=200

func.func @kernel(%table: memref<?x?xf64>, %result: memref<?x?xf64>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f0 = arith.constant 0.0 : f64
  %N = memref.dim %table, %c0 : memref<?x?xf64>
  %M = memref.dim %table, %c1 : memref<?x?xf64>

  %count = arith.index_cast %N : index to i64
  %n = arith.sitofp %count : i64 to f64
  %mean = memref.alloc(%M) : memref<?xf64>
  affine.for %j = 0 to %M {
    affine.store %f0, %mean[%j] : memref<?xf64>
    affine.for %i = 0 to %N {
      %1 = affine.load %mean[%j] : memref<?xf64>
      %2 = affine.load %table[%i, %j] : memref<?x?xf64>
      %3 = arith.addf %1, %2 : f64
      affine.store %3, %mean[%j] : memref<?xf64>
    }
    %4 = affine.load %mean[%j] : memref<?xf64>
    %5 = arith.divf %4, %n : f64
    affine.store %5, %mean[%j] : memref<?xf64>
  }
  %norm = memref.alloc(%M) : memref<?xf64>
  affine.for %j = 0 to %M {
    affine.store %f0, %norm[%j] : memref<?xf64>
    affine.for %i = 0 to %N {
      %1 = affine.load %table[%i, %j] : memref<?x?xf64>
      %2 = affine.load %mean[%j] : memref<?xf64>
      %3 = arith.subf %1, %2 : f64
      %4 = affine.load %norm[%j] : memref<?xf64>
      %5 = arith.mulf %3, %3 : f64
      %6 = arith.addf %4, %5 : f64
      affine.store %6, %norm[%j] : memref<?xf64>
    }
    %7 = affine.load %norm[%j] : memref<?xf64>
    %8 = math.sqrt %7 : f64
    affine.store %8, %norm[%j] : memref<?xf64>
  }
  %standard = memref.alloc(%N, %M) : memref<?x?xf64>
  affine.for %i = 0 to %N { affine.for %j = 0 to %M {
    %1 = affine.load %table[%i, %j] : memref<?x?xf64>
    %2 = affine.load %mean[%j] : memref<?xf64>
    %3 = arith.subf %1, %2 : f64
    %4 = affine.load %norm[%j] : memref<?xf64>
    %5 = arith.divf %3, %4 : f64
    affine.store %5, %standard[%i, %j] : memref<?x?xf64>
  } }
  affine.for %a = 0 to %M { affine.for %b = 0 to %M {
    affine.store %f0, %result[%a, %b] : memref<?x?xf64>
    affine.for %i = 0 to %N {
      %1 = affine.load %result[%a, %b] : memref<?x?xf64>
      %2 = affine.load %standard[%i, %a] : memref<?x?xf64>
      %3 = affine.load %standard[%i, %b] : memref<?x?xf64>
      %4 = arith.mulf %2, %3 : f64
      %5 = arith.addf %1, %4 : f64
      affine.store %5, %result[%a, %b] : memref<?x?xf64>
    }
  } }
  return
}
