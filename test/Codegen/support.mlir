// The support library prints and computes what MLIR's runner libraries do.
// RUN: tenure build %s -o %t && %t | sed 's/0x[0-9a-f]*//' > %t.ours
// RUN: tenure run %s --shared-libs=%llvm_lib/libmlir_runner_utils.so,%llvm_lib/libmlir_c_runner_utils.so \
// RUN:   | sed 's/0x[0-9a-f]*//' | diff - %t.ours
// RUN: FileCheck %s < %t.ours
// RUN: llvm-readelf -d %t | FileCheck %s --check-prefix=NEEDED --implicit-check-not=NEEDED --implicit-check-not=PATH

// NEEDED: (NEEDED) Shared library: [libm.so.6]
// NEEDED: (NEEDED) Shared library: [libc.so.6]

func.func private @printMemrefF32(tensor<*xf32>)
func.func private @printMemrefF64(tensor<*xf64>)
func.func private @printMemrefI64(tensor<*xi64>)
func.func private @printMemrefF16(tensor<*xf16>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefF32(tensor<*xf32>, tensor<*xf32>) -> i64 attributes {llvm.emit_c_interface}
func.func private @rtsrand(index) -> !llvm.ptr
func.func private @rtrand(!llvm.ptr, index) -> index
func.func private @rtdrand(!llvm.ptr)

func.func @main() {
  %cube = arith.constant dense<[[[1.5, -0.0], [1.0e20, 4.0]], [[5.0, 6.0], [7.0, 0.1]]]> : tensor<2x2x2xf32>
  %a = tensor.cast %cube : tensor<2x2x2xf32> to tensor<*xf32>
  // CHECK: [1e+20,    4]],
  call @printMemrefF32(%a) : (tensor<*xf32>) -> ()
  %scalar = arith.constant dense<3.14159265358979> : tensor<f64>
  %b = tensor.cast %scalar : tensor<f64> to tensor<*xf64>
  // CHECK: [3.14159]
  call @printMemrefF64(%b) : (tensor<*xf64>) -> ()
  %column = arith.constant dense<[[-9000000000], [2]]> : tensor<2x1xi64>
  %c = tensor.cast %column : tensor<2x1xi64> to tensor<*xi64>
  call @printMemrefI64(%c) : (tensor<*xi64>) -> ()
  %halves = arith.constant dense<[0.333, -6.0e-7, 0x7C00]> : tensor<3xf16>
  %d = tensor.cast %halves : tensor<3xf16> to tensor<*xf16>
  call @printMemrefF16(%d) : (tensor<*xf16>) -> ()

  %fives = arith.constant dense<5.0> : tensor<2x2x2xf32>
  %e = tensor.cast %fives : tensor<2x2x2xf32> to tensor<*xf32>
  %errors = call @verifyMemRefF32(%a, %e) : (tensor<*xf32>, tensor<*xf32>) -> i64
  // CHECK: {{^7$}}
  vector.print %errors : i64

  %seed = arith.constant 1000 : index
  %generator = call @rtsrand(%seed) : (index) -> !llvm.ptr
  %random = call @rtrand(%generator, %seed) : (!llvm.ptr, index) -> index
  vector.print %random : index
  call @rtdrand(%generator) : (!llvm.ptr) -> ()
  return
}
