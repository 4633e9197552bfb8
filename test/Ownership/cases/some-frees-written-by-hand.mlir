// One buffer is already freed by hand on every path, one on only one path, and one never.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 41
// CHECK-NEXT: 42
// CHECK-NEXT: 17
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @work(%early: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k40 = arith.constant 40 : i32
  %always = memref.alloc() : memref<3xi32>
  %sometimes = memref.alloc() : memref<3xi32>
  memref.store %k40, %always[%c0] : memref<3xi32>
  memref.store %k2, %sometimes[%c0] : memref<3xi32>
  %base = memref.load %always[%c0] : memref<3xi32>
  memref.dealloc %always : memref<3xi32>
  %extra = scf.if %early -> i32 {
    memref.dealloc %sometimes : memref<3xi32>
    scf.yield %k1 : i32
  } else {
    %v = memref.load %sometimes[%c0] : memref<3xi32>
    scf.yield %v : i32
  }
  %r = arith.addi %base, %extra : i32
  return %r : i32
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %k17 = arith.constant 17 : i32
  %yes = arith.constant true
  %no = arith.constant false
  %never = memref.alloc() : memref<3xi32>
  memref.store %k17, %never[%c2] : memref<3xi32>
  %a = func.call @work(%yes) : (i1) -> i32
  vector.print %a : i32
  %b = func.call @work(%no) : (i1) -> i32
  vector.print %b : i32
  %c = memref.load %never[%c2] : memref<3xi32>
  vector.print %c : i32
  return
}
