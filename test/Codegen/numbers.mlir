// Arithmetic is exact in every type, at every level.
// RUN: tenure run %s | FileCheck %s
// RUN: tenure run %s -O0 | FileCheck %s
// RUN: tenure build %s -o %t && %t | FileCheck %s
// RUN: tenure build %s --cpu x86-64 -o %t && %t | FileCheck %s

// Keeps the optimiser from folding what is tested.
func.func private @hide(%x: f32) -> f32 {
  %c1 = arith.constant 1 : i32
  %slot = llvm.alloca %c1 x f32 : (i32) -> !llvm.ptr
  llvm.store volatile %x, %slot : f32, !llvm.ptr
  %y = llvm.load volatile %slot : !llvm.ptr -> f32
  return %y : f32
}

func.func private @no_contraction() {
  // (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24 with an FMA, and 0 without.
  %a0 = arith.constant 0x3F800800 : f32
  %b = arith.constant 0x3F801000 : f32
  %a = call @hide(%a0) : (f32) -> f32
  %square = arith.mulf %a, %a : f32
  %difference = arith.subf %square, %b : f32
  // CHECK: {{^0$}}
  vector.print %difference : f32
  return
}

func.func private @narrow_floats() {
  %big0 = arith.constant 256.0 : f32
  %big = call @hide(%big0) : (f32) -> f32
  // Each step rounds: 256 + 1 + 1 stays 256 in bf16.
  %b = arith.truncf %big : f32 to bf16
  %b1 = arith.constant 1.0 : bf16
  %b2 = arith.addf %b, %b1 : bf16
  %b3 = arith.addf %b2, %b1 : bf16
  // CHECK-NEXT: 256
  vector.print %b3 : bf16
  %h = arith.truncf %big : f32 to f16
  %log = math.log2 %h : f16
  %h1 = arith.constant 0.001 : f16
  %h2 = arith.addf %log, %h1 : f16
  // CHECK-NEXT: {{^8$}}
  vector.print %h2 : f16
  %wide = arith.extf %big : f32 to f64
  %direct = arith.truncf %wide : f64 to bf16
  %root = math.sqrt %direct : bf16
  // CHECK-NEXT: 16
  vector.print %root : bf16
  return
}

func.func private @special_values() {
  %nan0 = arith.constant 0x7FC00000 : f32
  %nan = call @hide(%nan0) : (f32) -> f32
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %two = arith.constant 2.0 : f32
  %minus_two = arith.constant -2.0 : f32
  %v = vector.from_elements %nan, %minus_zero, %two, %minus_two : vector<4xf32>
  %zeros = arith.constant dense<0.0> : vector<4xf32>
  %max = arith.maximumf %v, %zeros : vector<4xf32>
  // CHECK-NEXT: ( nan, 0, 2, 0 )
  vector.print %max : vector<4xf32>
  %min = arith.minimumf %v, %zeros : vector<4xf32>
  // CHECK-NEXT: ( nan, -0, 0, -2 )
  vector.print %min : vector<4xf32>
  %hidden_zero = call @hide(%zero) : (f32) -> f32
  %w = vector.broadcast %hidden_zero : f32 to vector<4xf32>
  %left = arith.maximumf %v, %w : vector<4xf32>
  %right = arith.minimumf %w, %v : vector<4xf32>
  // CHECK-NEXT: ( nan, 0, 2, 0 )
  // CHECK-NEXT: ( nan, -0, 0, -2 )
  vector.print %left : vector<4xf32>
  vector.print %right : vector<4xf32>
  return
}

func.func private @powers_and_complex() {
  %two0 = arith.constant 2.0 : f32
  %two = call @hide(%two0) : (f32) -> f32
  %minus_three = arith.constant -3 : i64
  %constant = math.fpowi %two, %minus_three : f32, i64
  // CHECK-NEXT: 0.125
  vector.print %constant : f32
  %n = arith.fptosi %two : f32 to i32
  %variable = math.fpowi %two, %n : f32, i32
  // CHECK-NEXT: 4
  vector.print %variable : f32
  %seven = arith.constant 7 : i32
  %integer = math.ipowi %seven, %n : i32
  // CHECK-NEXT: 49
  vector.print %integer : i32
  %up = arith.ceildivsi %seven, %n : i32
  // CHECK-NEXT: 4
  vector.print %up : i32
  %z = complex.create %two, %two : complex<f32>
  %square = complex.mul %z, %z : complex<f32>
  %e = complex.exp %square : complex<f32>
  %re = complex.re %e : complex<f32>
  // CHECK-NEXT: -0.1455
  vector.print %re : f32
  %sine, %cosine = math.sincos %two : f32
  %clamped = math.clampf %cosine to [%constant, %two] : f32
  // CHECK-NEXT: 0.125
  vector.print %clamped : f32
  // The program's own @log calls the library's.
  %wide = arith.extf %two : f32 to f64
  %log = call @log(%wide) : (f64) -> f64
  // CHECK-NEXT: -0.693147
  vector.print %log : f64
  return
}

func.func private @log(%x: f64) -> f64 {
  %y = math.log %x : f64
  %z = arith.negf %y : f64
  return %z : f64
}

func.func @main() {
  call @no_contraction() : () -> ()
  call @narrow_floats() : () -> ()
  call @special_values() : () -> ()
  call @powers_and_complex() : () -> ()
  return
}
