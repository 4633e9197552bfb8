// RUN: tenure-opt %s --tenure-async-to-llvm --split-input-file --verify-diagnostics -o /dev/null

func.func @tensor(%value: !async.value<tensor<4xf32>>) -> tensor<4xf32> {
  // expected-error @below {{an async value or hold cannot keep 'tensor<4xf32>'}}
  %x = async.await %value : !async.value<tensor<4xf32>>
  return %x : tensor<4xf32>
}

// -----

// expected-error @below {{"tenureAwait" clashes with a symbol of the runtime}}
func.func private @tenureAwait(f32)

func.func @wait(%token: !async.token) {
  async.await %token : !async.token
  return
}
