// Nests whose loops have next to no trips, so that any order of them is legal.

// RUN: tenure run %s -e one_trip --verify --input 3 --input 16xf64=random --input 16xf64=random
// RUN: tenure run %s -e one_row --verify --input 5 --input 16xf32=random --input 16xf32=random
// RUN: timeout 60 tenure-opt %s --tenure-fuse -o /dev/null
// RUN: tenure-opt %s --tenure-schedule=threads=3 -o /dev/null

// The innermost loop has at most one trip, yet its total is none that lanes could keep apart.
func.func @one_trip(%n: index, %terms: memref<?xf64> {llvm.noalias}, %totals: memref<?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 3 {
      affine.for %k = affine_map<(i) -> (i + 1)>(%i) to 2 {
        %term = affine.load %terms[%i + %j] : memref<?xf64>
        %total = affine.load %totals[%i] : memref<?xf64>
        %most = arith.maximumf %total, %term : f64
        affine.store %most, %totals[%i] : memref<?xf64>
      }
    }
  }
  return
}

// So has the middle loop here, and its total is none that rows could keep apart.
func.func @one_row(%n: index, %terms: memref<?xf32> {llvm.noalias}, %totals: memref<?xf32>) {
  %start = arith.constant -0.5 : f32
  affine.for %i = 1 to %n {
    affine.store %start, %totals[%i] : memref<?xf32>
    affine.for %j = affine_map<(i) -> (i + 1)>(%i) to 3 {
      affine.for %k = 0 to 2 {
        %term = affine.load %terms[%i + %j + %k] : memref<?xf32>
        %square = arith.muli %k, %k : index
        %factor = memref.load %terms[%square] : memref<?xf32>
        %product = arith.mulf %term, %factor : f32
        %total = affine.load %totals[%i] : memref<?xf32>
        %most = arith.maximumf %total, %product : f32
        affine.store %most, %totals[%i] : memref<?xf32>
      }
    }
  }
  return
}

// Merged in blocks of 12 elements, the loops inside again have different paces.
func.func @blocks_of_blocks(%x: i16) {
  %buffer = memref.alloc() : memref<18xi16>
  affine.for %i = 0 to 16 step 3 {
    affine.store %x, %buffer[%i] : memref<18xi16>
    affine.for %j = affine_map<(i) -> (i + 1)>(%i) to 3 {
      %unused = affine.load %buffer[%i] : memref<18xi16>
    }
  }
  affine.for %i = 0 to 18 step 4 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to min affine_map<(i) -> (18, i + 4)>(%i) {
      %unused = affine.load %buffer[%j] : memref<18xi16>
    }
  }
  return
}

// Only the first trip of the inner loop runs, and its total cannot come out of a chunk.
func.func @one_trip_sets_total(%n: index, %terms: memref<?xf32> {llvm.noalias}, %totals: memref<?xf32> {llvm.noalias},
                               %out: memref<?xf32>) {
  affine.for %i = 1 to %n {
    %start = affine.load %totals[%i - 1] : memref<?xf32>
    affine.store %start, %totals[%i] : memref<?xf32>
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        affine.if affine_set<(j) : (j == 0)>(%j) {
          %term = affine.load %terms[%k] : memref<?xf32>
          %total = affine.load %totals[%i] : memref<?xf32>
          %sum = arith.addf %total, %term : f32
          affine.store %sum, %totals[%i] : memref<?xf32>
        }
      }
    }
  }
  return
}
