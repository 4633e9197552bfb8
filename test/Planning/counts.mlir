// What planning saves, counted at run time. Each row is 400,000 bytes. Building
// at -O0 keeps LLVM from removing any allocation.

// RUN: %count %s -O0 --threads 1 2>&1 | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: tenure-opt %s --tenure-reuse-buffers --tenure-dealloc --tenure-plan-memory -o %t.mlir
// RUN: %count %t.mlir -O0 --threads 1 2>&1 | FileCheck %s --check-prefixes=CHECK,PLANNED

// CHECK: 512340
// CHECK-NEXT: 65775263
// PLAIN: buffers: allocated=41 {{.*}} live=0
// PLAIN-NEXT: peak bytes: 160{{....}}{{$}}
// PLANNED: buffers: allocated=4 {{.*}} live=0
// PLANNED-NEXT: peak bytes: 120{{....}}{{$}}

!row = memref<?xi32>

func.func private @reverse_and_add(%from: !row, %to: !row, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %from[symbol(%n) - 1 - %i] : !row
    %y = arith.index_cast %i : index to i32
    %z = arith.addi %x, %y : i32
    affine.store %z, %to[%i] : !row
  }
  return
}

func.func private @show(%row: !row) {
  %x = affine.load %row[12345] : !row
  vector.print %x : i32
  return
}

// Not elementwise, and the first trip's row is the caller's: two rows alternate.
func.func private @alternating(%start: !row, %n: index) {
  %last = affine.for %t = 0 to 10 iter_args(%old = %start) -> !row {
    %new = memref.alloc(%n) : !row
    func.call @reverse_and_add(%old, %new, %n) : (!row, !row, index) -> ()
    affine.yield %new : !row
  }
  call @show(%last) : (!row) -> ()
  return
}

// The carried row is updated in place, and shares an arena with the scratch.
func.func private @in_place(%start: !row, %n: index) {
  %last = affine.for %t = 0 to 15 iter_args(%old = %start) -> !row {
    %scratch = memref.alloc(%n) : !row
    linalg.mul ins(%old, %start : !row, !row) outs(%scratch : !row)
    %c0 = arith.constant 0 : index
    %size = memref.dim %old, %c0 : !row
    %new = memref.alloc(%size) : !row
    affine.for %i = 0 to %n {
      %x = affine.load %old[%i] : !row
      %y = affine.load %scratch[symbol(%n) - 1 - %i] : !row
      %z = arith.addi %x, %y : i32
      affine.store %z, %new[%i] : !row
    }
    affine.yield %new : !row
  }
  call @show(%last) : (!row) -> ()
  return
}

func.func @main() {
  %n = arith.constant 100000 : index
  %start = memref.alloc(%n) : !row
  affine.for %i = 0 to %n {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %start[%i] : !row
  }
  call @alternating(%start, %n) : (!row, index) -> ()
  call @in_place(%start, %n) : (!row, index) -> ()
  return
}
