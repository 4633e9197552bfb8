// A C program calls an object through the header, with no other library.
// RUN: rm -rf %t && mkdir %t
// RUN: tenure build %s -o %t/kernels.o --header %t/kernels.h --threads 1 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %cc -std=c99 -Wall -Werror -I%t %S/Inputs/header_user.c %t/kernels.o -o %t/user
// RUN: %t/user | FileCheck %s
// RUN: not grep hidden %t/kernels.h

// CHECK: 5 3 3
func.func @split(%row: memref<?xi16>, %i: index) -> (i16, memref<?xi16>) {
  %x = memref.load %row[%i] : memref<?xi16>
  return %x, %row : i16, memref<?xi16>
}

// A name is only ever text.
// CHECK-NEXT: 1 0
func.func @"is */odd\22;"(%n: i32) -> i1 {
  %odd = arith.trunci %n : i32 to i1
  return %odd : i1
}

func.func private @hidden() {
  return
}

// WARNING: header.mlir:[[@LINE+1]]:1: warning: the header leaves out @wide
func.func @wide(%x: vector<2x4xf32>) {
  return
}
