// Stock's pass names run Tenure's passes, at the nesting that stock allows, and
// the rest of a stock pipeline lowers the result.

// DEFINE: %{passes} = func.func(affine-loop-fusion{mode=producer maximal},canonicalize), \
// DEFINE:   buffer-deallocation-pipeline{private-function-dynamic-ownership}
// DEFINE: %{lower} = async-func-to-async-runtime,async-to-async-runtime, \
// DEFINE:   func.func(async-runtime-ref-counting,async-runtime-ref-counting-opt),convert-async-to-llvm, \
// DEFINE:   expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts
// RUN: tenure-opt %s --pass-pipeline='builtin.module(%{passes})' | FileCheck %s
// RUN: tenure-opt %s --affine-loop-fusion --ownership-based-buffer-deallocation | FileCheck %s
// RUN: tenure-opt %s -p 'builtin.module(%{passes},%{lower})' -o %t.mlir
// RUN: mlir-runner %t.mlir -e main -entry-point-result=i32 -O0 \
// RUN:   -shared-libs=%build/lib/libtenure_runtime.so | FileCheck %s --check-prefix=RESULT
// RUN: tenure run -e main -entry-point-result=i32 -O0 -shared-libs=%llvm_lib/libmlir_async_runtime.so \
// RUN:   < %t.mlir | FileCheck %s --check-prefix=RESULT
// RUN: tenure-opt %s --async-to-async-runtime --async-runtime-policy-based-ref-counting --dump-pass-pipeline \
// RUN:   2>&1 | FileCheck %s --check-prefix=POLICY
// RUN: not tenure-opt %s --buffer-deallocation-pipeline=no-such-option
// POLICY: tenure-refcount{mode=policy}

// The plugin adds Tenure's names to stock mlir-opt, and leaves stock's alone.
// DEFINE: %{plugin} = mlir-opt %s --load-pass-plugin=%build/lib/TenurePlugin.so \
// DEFINE:   --load-dialect-plugin=%build/lib/TenurePlugin.so
// RUN: %{plugin} -p 'builtin.module(tenure-fuse,tenure-dealloc)' | FileCheck %s
// RUN: %{plugin} --affine-loop-fusion > %t.plugin && mlir-opt %s --affine-loop-fusion | diff - %t.plugin
// RUN: %{plugin} -p 'builtin.module(tenure-pipeline{threads=1})' | mlir-runner -O2 -entry-point-result=i32 \
// RUN:   -shared-libs=%build/lib/libtenure_runtime.so | FileCheck %s --check-prefix=RESULT

// Decisions are remarks.
// RUN: tenure-opt %s --tenure-fuse --remarks-filter=fusion 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK: remark: {{.*}}Passed{{.*}}fusion

// Stock fuses nothing with a dynamic size.
// CHECK-LABEL: func private @sum_of_squares
// CHECK: affine.for
// CHECK-NOT: affine.for
// CHECK: return
func.func private @sum_of_squares(%n: index, %total: memref<i32>) {
  %squares = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %n {
    %x = arith.index_cast %i : index to i32
    %square = arith.muli %x, %x : i32
    affine.store %square, %squares[%i] : memref<?xi32>
  }
  affine.for %i = 0 to %n {
    %square = affine.load %squares[%i] : memref<?xi32>
    %old = affine.load %total[] : memref<i32>
    %new = arith.addi %old, %square : i32
    affine.store %new, %total[] : memref<i32>
  }
  return
}

// CHECK-LABEL: func @main
// CHECK: async.await
// CHECK: memref.dealloc
// RESULT: 285
func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %ten = arith.constant 10 : index
  %total = memref.alloc() : memref<i32>
  memref.store %zero, %total[] : memref<i32>
  %task = async.execute {
    func.call @sum_of_squares(%ten, %total) : (index, memref<i32>) -> ()
    async.yield
  }
  async.await %task : !async.token
  %result = memref.load %total[] : memref<i32>
  return %result : i32
}
