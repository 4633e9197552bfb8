// tenure run stands in for mlir-runner: its flags, and global constructors.
// RUN: rm -f %t.o && tenure run %s -e main -entry-point-result=void -O3 -no-implicit-module \
// RUN:   -dump-object-file -object-filename=%t.o | FileCheck %s --match-full-lines
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=OBJECT
// RUN: tenure build %s -o %t && %t | FileCheck %s --match-full-lines
// RUN: tenure run -host-supports-jit | FileCheck %s --check-prefix=JIT
// RUN: not tenure run %s -march=riscv64 2>&1 | FileCheck %s --check-prefix=MARCH

// CHECK: 1
// CHECK-NEXT: 2
// CHECK-NEXT: 3
// CHECK-NEXT: 4
// OBJECT: T main
// JIT: true
// MARCH: cannot run code for -march=riscv64

module {
  llvm.mlir.global_ctors ctors = [@second, @first], priorities = [300 : i32, 200 : i32], data = [#llvm.zero, #llvm.zero]
  llvm.mlir.global_dtors dtors = [@last], priorities = [200 : i32], data = [#llvm.zero]

  llvm.func @first() {
    %number = llvm.mlir.constant(1 : i32) : i32
    vector.print %number : i32
    llvm.return
  }
  llvm.func @second() {
    %number = llvm.mlir.constant(2 : i32) : i32
    vector.print %number : i32
    llvm.return
  }
  llvm.func @main() {
    %number = llvm.mlir.constant(3 : i32) : i32
    vector.print %number : i32
    llvm.return
  }
  llvm.func @last() {
    %number = llvm.mlir.constant(4 : i32) : i32
    vector.print %number : i32
    llvm.return
  }
}
