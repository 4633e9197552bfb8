// Each part works with MLIR's counterparts of the others.
// DEFINE: %{to_llvm} = mlir-opt --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm \
// DEFINE:   --reconcile-unrealized-casts
// DEFINE: %{run} = mlir-runner -O0 -e main -entry-point-result=void \
// DEFINE:   -shared-libs=%llvm_lib/libmlir_c_runner_utils.so
// DEFINE: %{ours} = -shared-libs=%build/lib/libtenure_runtime.so
// DEFINE: %{theirs} = -shared-libs=%llvm_lib/libmlir_async_runtime.so

// Our coroutines and counts, on their lowering and runtime.
// RUN: tenure-opt %s --tenure-async-to-coro --tenure-refcount | mlir-opt --convert-async-to-llvm \
// RUN:   | %{to_llvm} | %{run} %{theirs} | FileCheck %s

// Our coroutines alone.
// RUN: tenure-opt %s --tenure-async-to-coro | mlir-opt --async-runtime-ref-counting --convert-async-to-llvm \
// RUN:   | %{to_llvm} | %{run} %{theirs} | FileCheck %s

// Our runtime alone.
// RUN: mlir-opt %s --async-func-to-async-runtime --async-to-async-runtime -o %t.coro.mlir
// RUN: mlir-opt %t.coro.mlir --async-runtime-ref-counting --async-runtime-ref-counting-opt -o %t.counted.mlir
// RUN: mlir-opt %t.counted.mlir --convert-async-to-llvm | %{to_llvm} | %{run} %{ours} | FileCheck %s

// Our passes, under their runner.
// RUN: tenure-opt %s --tenure-async-to-llvm | %{to_llvm} | %{run} %{ours} | FileCheck %s

// Their coroutines as our input, with and without counts.
// RUN: grep '^  // CHECK' %s | tee -a %t.coro.mlir >> %t.counted.mlir
// RUN: %run_checked %t.coro.mlir %t
// RUN: %run_checked %t.counted.mlir %t

async.func private @twice(%x: !async.value<i32>) -> !async.value<i32> {
  %a = async.await %x : !async.value<i32>
  %b = arith.addi %a, %a : i32
  return %b : i32
}

func.func @main() {
  %two = arith.constant 2 : index
  %no = arith.constant false
  %k21 = arith.constant 21 : i32
  %first, %value = async.execute -> !async.value<i32> {
    async.yield %k21 : i32
  }
  %second, %doubled = async.execute [%first] -> !async.value<i32> {
    %future = async.call @twice(%value) : (!async.value<i32>) -> !async.value<i32>
    %x = async.await %future : !async.value<i32>
    async.yield %x : i32
  }
  %result = async.await %doubled : !async.value<i32>
  // CHECK: 42
  vector.print %result : i32

  %broken = async.execute {
    cf.assert %no, "broken"
    async.yield
  }
  %group = async.create_group %two : !async.group
  %rank0 = async.add_to_group %second, %group : !async.token
  %rank1 = async.add_to_group %broken, %group : !async.token
  async.runtime.await %group : !async.group
  %failed = async.runtime.is_error %group : !async.group
  // CHECK: 1
  vector.print %failed : i1
  return
}
