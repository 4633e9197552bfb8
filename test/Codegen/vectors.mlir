// Vector ops that need more than the conversion to LLVM.
// RUN: tenure run %s | FileCheck %s
// RUN: tenure run %s -O0 | FileCheck %s

memref.global "private" @table : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1.0 : f32
  %table = memref.get_global @table : memref<2x3xf32>

  // CHECK: ( ( 2, 3, -1 ), ( 5, 6, -1 ) )
  %padded = vector.transfer_read %table[%c0, %c1], %pad : memref<2x3xf32>, vector<2x3xf32>
  vector.print %padded : vector<2x3xf32>

  // CHECK: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  %turned = vector.transfer_read %table[%c0, %c0], %pad
      {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x3xf32>, vector<3x2xf32>
  vector.print %turned : vector<3x2xf32>

  // CHECK: ( 3, 9 )
  %whole = vector.transfer_read %table[%c0, %c0], %pad : memref<2x3xf32>, vector<2x3xf32>
  %mask = vector.create_mask %c2, %c2 : vector<2x3xi1>
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %sums = vector.mask %mask {
    vector.multi_reduction <add>, %whole, %zeros [1] : vector<2x3xf32> to vector<2xf32>
  } : vector<2x3xi1> -> vector<2xf32>
  vector.print %sums : vector<2xf32>

  // CHECK: ( ( 14, 32 ), ( 32, 77 ) )
  %start = arith.constant dense<0.0> : vector<2x2xf32>
  %product = vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      %whole, %turned, %start : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  vector.print %product : vector<2x2xf32>

  // CHECK: ( ( 1, 3, 6 ), ( 4, 9, 15 ) )
  %scan:2 = vector.scan <add>, %whole, %zeros {inclusive = true, reduction_dim = 1}
      : vector<2x3xf32>, vector<2xf32>
  vector.print %scan#0 : vector<2x3xf32>

  // CHECK: ( ( 2, 4, 8 ), ( 16, 32, 64 ) )
  %powers = math.exp2 %whole : vector<2x3xf32>
  vector.print %powers : vector<2x3xf32>

  // CHECK: ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
  %loaded = vector.load %table[%c0, %c0] : memref<2x3xf32>, vector<2x3xf32>
  vector.print %loaded : vector<2x3xf32>

  // CHECK: ( ( 2, 3, -1 ), ( 5, 6, -1 ) )
  %copy = memref.alloc() : memref<2x3xf32>
  vector.store %padded, %copy[%c0, %c0] : memref<2x3xf32>, vector<2x3xf32>
  %back = vector.transfer_read %copy[%c0, %c0], %pad : memref<2x3xf32>, vector<2x3xf32>
  vector.print %back : vector<2x3xf32>

  // CHECK: ( 1, 2, -1 )
  %row = vector.create_mask %c2 : vector<3xi1>
  %masked = vector.mask %row {
    vector.transfer_read %table[%c0, %c0], %pad : memref<2x3xf32>, vector<3xf32>
  } : vector<3xi1> -> vector<3xf32>
  vector.print %masked : vector<3xf32>
  return
}
