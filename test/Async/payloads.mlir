// Values keep every bit, whether they fit in their handle or not.
// RUN: %run_checked %s %t

async.func private @pass(%a: i64, %b: f64, %c: i8, %d: f32, %e: complex<f32>, %f: vector<64xi32>)
    -> (!async.token, !async.value<i64>, !async.value<f64>, !async.value<i8>, !async.value<f32>,
        !async.value<complex<f32>>, !async.value<vector<64xi32>>) {
  return %a, %b, %c, %d, %e, %f : i64, f64, i8, f32, complex<f32>, vector<64xi32>
}

func.func private @show(%a: i64, %b: f64) {
  %c = arith.constant -3 : i8
  %d = arith.constant -0.5 : f32
  %e = complex.create %d, %d : complex<f32>
  %f = arith.constant dense<2> : vector<64xi32>
  %r:7 = async.call @pass(%a, %b, %c, %d, %e, %f) : (i64, f64, i8, f32, complex<f32>, vector<64xi32>)
      -> (!async.token, !async.value<i64>, !async.value<f64>, !async.value<i8>, !async.value<f32>,
          !async.value<complex<f32>>, !async.value<vector<64xi32>>)
  %a2 = async.await %r#1 : !async.value<i64>
  %b2 = async.await %r#2 : !async.value<f64>
  %c2 = async.await %r#3 : !async.value<i8>
  %d2 = async.await %r#4 : !async.value<f32>
  %e2 = async.await %r#5 : !async.value<complex<f32>>
  %f2 = async.await %r#6 : !async.value<vector<64xi32>>
  %imaginary = complex.im %e2 : complex<f32>
  %floats = arith.addf %d2, %imaginary : f32
  %sum = vector.reduction <add>, %f2 : vector<64xi32> into i32
  vector.print %a2 : i64
  vector.print %b2 : f64
  vector.print %c2 : i8
  vector.print %floats : f32
  vector.print %sum : i32
  return
}

func.func @main() {
  %fits = arith.constant -4611686018427387904 : i64
  %one = arith.constant 1.0 : f64
  // CHECK: -4611686018427387904
  // CHECK: 1
  // CHECK: -3
  // CHECK: -1
  // CHECK: 128
  call @show(%fits, %one) : (i64, f64) -> ()
  %too_large = arith.constant 4611686018427387904 : i64
  %two = arith.constant 2.5 : f64
  // CHECK: 4611686018427387904
  // CHECK: 2.5
  // CHECK: -3
  // CHECK: -1
  // CHECK: 128
  call @show(%too_large, %two) : (i64, f64) -> ()

  // A value that the program fills by hand.
  %promise = async.runtime.create : !async.value<i64>
  %done = async.execute {
    async.runtime.store %fits, %promise : !async.value<i64>
    async.runtime.set_available %promise : !async.value<i64>
    async.yield
  }
  %kept = async.await %promise : !async.value<i64>
  // CHECK: -4611686018427387904
  vector.print %kept : i64
  return
}
