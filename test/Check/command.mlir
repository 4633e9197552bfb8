// The exit status is 1 only for what is proved.
// RUN: not tenure check %s 2>&1 | FileCheck %s
// RUN: tenure-opt %s --tenure-dealloc | tenure check - 2>&1 | count 0
// RUN: sed 's/alloc()/& {bufferization.manual_deallocation}/' %s | tenure check - 2>&1 | FileCheck %s --check-prefix=DOUBT

func.func @main() {
  // CHECK: command.mlir:[[@LINE+2]]:8: error: leak
  // DOUBT: warning: cannot show that this buffer is freed
  %a = memref.alloc() : memref<4xf32>
  return
}
