// Failures at run time end in a message and status 1, after earlier output.
// RUN: not tenure run %s -e allocate --input 1000000000000000 2>&1 | FileCheck %s --check-prefix=MEMORY
// RUN: not tenure run %s -e allocate --input 4611686018427387905 -O0 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not tenure run %s -e allocate --input=-1 -O0 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: tenure build %s -o %t && not %t 2>&1 | FileCheck %s

// MEMORY: error: out of memory: cannot allocate 4000000000000{{[0-9]+}} bytes
func.func @allocate(%n: index) -> memref<?xf32> {
  // SIZE: checks.mlir:[[@LINE+1]]:13: error: the size of this buffer is negative or too large
  %buffer = memref.alloc(%n) : memref<?xf32>
  return %buffer : memref<?xf32>
}

func.func @main() {
  %false = arith.constant false
  // CHECK: before
  vector.print str "before\n"
  // CHECK-NEXT: checks.mlir:[[@LINE+1]]:3: error: 100%s text
  cf.assert %false, "100%s text"
  return
}
