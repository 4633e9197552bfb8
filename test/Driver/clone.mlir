// Stock's canonicalizer would take the clone for its source, and print 2.
// RUN: tenure run %s | FileCheck %s
// CHECK: 1

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %source = memref.alloc() : memref<i32>
  memref.store %one, %source[] : memref<i32>
  %clone = bufferization.clone %source : memref<i32> to memref<i32>
  memref.store %two, %clone[] : memref<i32>
  memref.dealloc %clone : memref<i32>
  %kept = memref.load %source[] : memref<i32>
  vector.print %kept : i32
  return
}
