// The sum of tanh(x)^2 over a ramp. The three loops become one, and neither
// temporary is ever allocated.

#each = affine_map<(i) -> (i)>

func.func @main() {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %step = arith.constant 1.0e-3 : f32
  %empty = tensor.empty() : tensor<4000xf32>
  %x = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]}
      outs(%empty : tensor<4000xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %v = arith.mulf %f, %step : f32
    linalg.yield %v : f32
  } -> tensor<4000xf32>
  %y = linalg.tanh ins(%x : tensor<4000xf32>) outs(%empty : tensor<4000xf32>) -> tensor<4000xf32>
  %sum = linalg.dot ins(%y, %y : tensor<4000xf32>, tensor<4000xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  %result = tensor.extract %sum[] : tensor<f32>
  vector.print %result : f32
  return
}
