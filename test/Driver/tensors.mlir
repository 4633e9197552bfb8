// Tensor and TOSA ops that are not plain loops.
// RUN: tenure run %s -e softmax --input 2x2xf32=3 | FileCheck %s --check-prefix=SOFTMAX
// RUN: tenure run %s -e softmax_in_place --input 1x4xf32=3 | FileCheck %s --check-prefix=IN-PLACE
// RUN: tenure run %s -e pack --verify | FileCheck %s --check-prefix=PACK
// RUN: tenure run %s -e pack_dynamic --input 5xi32=4 --input 2 | FileCheck %s --check-prefix=DYNAMIC
// RUN: tenure run %s -e pad_and_concat --input 2xi32=5 --verify | FileCheck %s --check-prefix=PAD
// RUN: tenure run %s -e gather | FileCheck %s --check-prefix=GATHER
// RUN: tenure run %s -e snapshot --input 2xi32=1 | FileCheck %s --check-prefix=SNAPSHOT
// RUN: tenure run %s -e booleans | FileCheck %s --check-prefix=BOOLEANS
// RUN: tenure run %s -e upsample --input 1x2x2x1xf32=1 --verify | FileCheck %s --check-prefix=UPSAMPLE
// RUN: tenure run %s -e countdown --input i32=3 | FileCheck %s --check-prefix=WHILE
// RUN: tenure run %s -e print_twice --input 2xi32=4 | FileCheck %s --check-prefix=TWICE

func.func private @printMemrefI32(tensor<*xi32>)

// TWICE-COUNT-2: [8,  8]
func.func @print_twice(%x: tensor<2xi32>) {
  %y = arith.addi %x, %x : tensor<2xi32>
  %unranked = tensor.cast %y : tensor<2xi32> to tensor<*xi32>
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()
  return
}

// SOFTMAX: [0.5, 0.5],
func.func @softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// IN-PLACE: [0.25, 0.25, 0.25, 0.25]
func.func @softmax_in_place(%x: memref<1x4xf32>) -> memref<1x4xf32> {
  linalg.softmax dimension(1) ins(%x : memref<1x4xf32>) outs(%x : memref<1x4xf32>)
  return %x : memref<1x4xf32>
}

// PACK: 2x2x2xi32 =
// PACK-NEXT: [1, 2],
// PACK-NEXT: [4, 5]],
// PACK-NEXT: [3, 9],
// PACK-NEXT: [6, 9]]]
// PACK: [1, 2, 3],
// PACK-NEXT: [4, 5, 6]]
func.func @pack() -> (tensor<2x2x2xi32>, tensor<2x3xi32>) {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %nine = arith.constant 9 : i32
  %tiles = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %x padding_value(%nine : i32) outer_dims_perm = [1, 0]
      inner_dims_pos = [1] inner_tiles = [2] into %tiles : tensor<2x3xi32> -> tensor<2x2x2xi32>
  %flat = tensor.empty() : tensor<2x3xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0]
      inner_dims_pos = [1] inner_tiles = [2] into %flat : tensor<2x2x2xi32> -> tensor<2x3xi32>
  return %packed, %unpacked : tensor<2x2x2xi32>, tensor<2x3xi32>
}

// DYNAMIC: 3x2xi32 =
// DYNAMIC: [4, 0]]
// DYNAMIC: [4, 4, 4, 4, 4]
func.func @pack_dynamic(%x: tensor<?xi32>, %tile: index) -> (tensor<?x?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %size = tensor.dim %x, %c0 : tensor<?xi32>
  %count = arith.ceildivui %size, %tile : index
  %tiles = tensor.empty(%count, %tile) : tensor<?x?xi32>
  %packed = linalg.pack %x padding_value(%zero : i32) inner_dims_pos = [0] inner_tiles = [%tile]
      into %tiles : tensor<?xi32> -> tensor<?x?xi32>
  %flat = tensor.empty(%size) : tensor<?xi32>
  %unpacked = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [%tile]
      into %flat : tensor<?x?xi32> -> tensor<?xi32>
  return %packed, %unpacked : tensor<?x?xi32>, tensor<?xi32>
}

// PAD: [7, 5, 5, 7, 7, 0, 5, 5, 7]
func.func @pad_and_concat(%x: tensor<?xi32>) -> tensor<?xi32> {
  %seven = arith.constant 7 : i32
  %a = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %seven : i32
  } : tensor<?xi32> to tensor<?xi32>
  %b = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    tensor.yield %n : i32
  } : tensor<?xi32> to tensor<?xi32>
  %c = tensor.splat %seven : tensor<1xi32>
  %y = tensor.concat dim(0) %a, %b, %c : (tensor<?xi32>, tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// GATHER: [5, 6],
// GATHER-NEXT: [1, 2]]]
func.func @gather() -> tensor<1x2x2xi32> {
  %table = "tosa.const"() <{values = dense<[[[1, 2], [3, 4], [5, 6]]]> : tensor<1x3x2xi32>}> : () -> tensor<1x3x2xi32>
  %rows = "tosa.const"() <{values = dense<[[2, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %y = tosa.gather %table, %rows : (tensor<1x3x2xi32>, tensor<1x2xi32>) -> tensor<1x2x2xi32>
  return %y : tensor<1x2x2xi32>
}

// Without `restrict`, a tensor is what the buffer held at that moment.
// SNAPSHOT: [1, 1]
func.func @snapshot(%buffer: memref<2xi32>) -> tensor<2xi32> {
  %before = bufferization.to_tensor %buffer : memref<2xi32> to tensor<2xi32>
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%buffer : memref<2xi32>)
  return %before : tensor<2xi32>
}

// BOOLEANS: [1, 1]
// BOOLEANS: [1, 1]
func.func @booleans() -> (tensor<2xf32>, tensor<2xi1>) {
  %true = "tosa.const"() <{values = dense<true> : tensor<2xi1>}> : () -> tensor<2xi1>
  %half = "tosa.const"() <{values = dense<0.5> : tensor<2xf32>}> : () -> tensor<2xf32>
  %a = tosa.cast %true : (tensor<2xi1>) -> tensor<2xf32>
  %b = tosa.cast %half : (tensor<2xf32>) -> tensor<2xi1>
  return %a, %b : tensor<2xf32>, tensor<2xi1>
}

// UPSAMPLE: 1x4x4x1xf32 =
// UPSAMPLE-NEXT: [1],
// UPSAMPLE-NEXT: [2],
// UPSAMPLE-NEXT: [1],
// UPSAMPLE-NEXT: [2]],
// UPSAMPLE-NEXT: [3],
func.func @upsample(%x: tensor<1x2x2x1xf32>) -> tensor<1x4x4x1xf32> {
  %w = "tosa.const"() <{values = dense<[[[[1.0], [2.0]], [[3.0], [4.0]]]]> : tensor<1x2x2x1xf32>}> : () -> tensor<1x2x2x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa.transpose_conv2d %x, %w, %zero, %zero, %zero
      {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  return %y : tensor<1x4x4x1xf32>
}

// WHILE: -1
func.func @countdown(%start: tensor<i32>) -> tensor<i32> {
  %end = tosa.while_loop (%n = %start) : (tensor<i32>) -> tensor<i32> {
    %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %more = tosa.greater %n, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%n: tensor<i32>):
    %two = "tosa.const"() <{values = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %less = tosa.sub %n, %two : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %less : tensor<i32>
  }
  return %end : tensor<i32>
}
