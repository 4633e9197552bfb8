// An i32 from @main is the exit status; other results are printed.
// RUN: bash -c 'tenure run %s; test $? = 3'
// RUN: tenure build %s -o %t && bash -c '%t; test $? = 3'
// RUN: tenure run %s -e half -entry-point-result=f32 | FileCheck %s --check-prefix=RUNNER
// RUN: not tenure run %s -e half -entry-point-result=i64 2>&1 | FileCheck %s --check-prefix=MISMATCH
// RUN: not tenure build %s -e half -o %t 2>&1 | FileCheck %s --check-prefix=EXECUTABLE
// RUN: not tenure run %s -e unseen_failure 2>&1 | FileCheck %s --check-prefix=FAILURE
// RUN: tenure build %s -e unseen_failure -o %t && not %t 2>&1 | FileCheck %s --check-prefix=FAILURE
// RUN: tenure --version | FileCheck %s --check-prefix=VERSION

// VERSION: tenure {{[0-9.]+}} (MLIR 22.

func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  return %three : i32
}

// RUNNER: 5.000000e-01
// MISMATCH: @half returns f32, not i64
// EXECUTABLE: error: the entry of an executable must take no arguments
func.func @half() -> f32 {
  %half = arith.constant 0.5 : f32
  return %half : f32
}

// FAILURE: nobody waits
func.func @unseen_failure() {
  %task = async.execute {
    %false = arith.constant false
    cf.assert %false, "nobody waits"
    async.yield
  }
  return
}
