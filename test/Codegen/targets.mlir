// Each processor gets its widest vectors, and inline math.
// RUN: tenure build %s --cpu x86-64-v4 --emit=asm | FileCheck %s --check-prefix=AVX512 --implicit-check-not=expf
// RUN: tenure build %s --cpu x86-64-v3 --emit=asm | FileCheck %s --check-prefix=AVX2 --implicit-check-not=zmm
// RUN: tenure build %s --cpu neoverse-n1 --emit=asm | FileCheck %s --check-prefix=NEON
// RUN: tenure build %s --cpu neoverse-n1 -o %t.o && llvm-readelf -h %t.o | grep AArch64
// RUN: tenure build %s --cpu x86-64-v3 --emit=llvm | FileCheck %s --check-prefix=EXACT
// RUN: tenure build %s --cpu x86-64-v3 --emit=llvm --fast-math | FileCheck %s --check-prefix=FAST

// AVX512-DAG: vfmadd{{.*}}zmm
// AVX512-DAG: _ZGVeN16v_sinf
// AVX2-DAG: vfmadd{{.*}}ymm
// AVX2-DAG: _ZGVdN8v_sinf
// NEON: fmla v{{[0-9]+}}.4s
// EXACT-NOT: contract
// FAST: fadd reassoc nsz arcp contract
func.func @kernel(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %a = math.exp %x : tensor<1024xf32>
  %b = math.sin %x : tensor<1024xf32>
  %y = arith.addf %a, %b : tensor<1024xf32>
  return %y : tensor<1024xf32>
}
