// No instruction is used that flushes a subnormal bf16 to zero.
// RUN: tenure build %s -O0 --cpu znver4 --emit=asm | FileCheck %s --implicit-check-not=vcvtneps2bf16
// CHECK: pick:

func.func @pick(%first: i1, %a: memref<bf16>, %b: memref<bf16>, %n: i64) {
  %x = scf.if %first -> bf16 {
    %loaded = memref.load %a[] : memref<bf16>
    scf.yield %loaded : bf16
  } else {
    %converted = arith.sitofp %n : i64 to bf16
    scf.yield %converted : bf16
  }
  memref.store %x, %b[] : memref<bf16>
  return
}
