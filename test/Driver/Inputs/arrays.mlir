func.func @scale(%x: tensor<?x3xf32>, %by: f32) -> (tensor<?x3xf32>, index) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %factor = tensor.splat %by[%rows] : tensor<?x3xf32>
  %y = arith.mulf %x, %factor : tensor<?x3xf32>
  return %y, %rows : tensor<?x3xf32>, index
}

func.func @accumulate(%x: memref<?xi64>, %sum: memref<?xi64>) {
  linalg.add ins(%x, %sum : memref<?xi64>, memref<?xi64>) outs(%sum : memref<?xi64>)
  return
}

func.func @invert(%x: tensor<4xi1>) -> tensor<4xi1> {
  %true = arith.constant dense<true> : tensor<4xi1>
  %y = arith.xori %x, %true : tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @same(%x: memref<*xf16>) -> memref<*xf16> {
  return %x : memref<*xf16>
}

func.func private @rand() -> i32

// Its two runs differ, as a miscompiled program's would.
func.func @unrepeatable() -> i32 {
  %x = call @rand() : () -> i32
  return %x : i32
}

func.func @unrepeatable_output() {
  %x = call @rand() : () -> i32
  vector.print %x : i32
  return
}
