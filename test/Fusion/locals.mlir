// A merged loop allocates the buffers of each part in every trip.

// RUN: tenure-opt %s --tenure-fuse -o %t.mlir
// RUN: FileCheck %s --check-prefix=MERGED < %t.mlir
// RUN: tenure run %s -O0 -e no_trips --input 0 --input 5 --input random --input random --output %t.a.npy
// RUN: tenure run %t.mlir -O0 -e no_trips --input 0 --input 5 --input random --input random --output %t.b.npy
// RUN: cmp %t.a.npy %t.b.npy
// RUN: tenure-opt %s --tenure-fuse=maximal | FileCheck %s --check-prefix=APART

!row = memref<64xf32>

// When %n is 0 the size is negative, but the program never allocates.
// MERGED-LABEL: func @no_trips(
// MERGED: %[[TRIPS:.*]] = arith.maxsi %arg0, %arg1
// MERGED-NEXT: affine.for {{.*}} to %[[TRIPS]]
// MERGED: memref.alloc
// MERGED: return
func.func @no_trips(%n: index, %m: index, %a: !row {llvm.noalias}, %b: !row {llvm.noalias}) {
  %size = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
  affine.for %i = 0 to %n {
    %t = memref.alloc(%size) : memref<?xf32>
    affine.for %j = 0 to %size {
      %x = affine.load %a[%j] : !row
      %y = affine.load %b[%i] : !row
      %ratio = arith.divf %x, %y : f32
      affine.store %ratio, %t[%j] : memref<?xf32>
    }
    affine.for %j = 0 to %size {
      %x = affine.load %t[symbol(%size) - 1 - %j] : memref<?xf32>
      %total = affine.load %b[%i] : !row
      %sum = arith.addf %total, %x : f32
      affine.store %sum, %b[%i] : !row
    }
  }
  affine.for %i = 0 to %m {
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%j] : !row
      %total = affine.load %b[%i] : !row
      %sum = arith.addf %total, %x : f32
      affine.store %sum, %b[%i] : !row
    }
  }
  return
}

// APART-LABEL: func @few_trips(
// APART: affine.for {{.*}} = 0 to 2 {
// APART-NEXT: memref.alloc
func.func @few_trips(%a: !row {llvm.noalias}, %b: !row {llvm.noalias}) {
  affine.for %i = 0 to 2 {
    %t = memref.alloc() : !row
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%j] : !row
      %y = affine.load %b[%i] : !row
      %ratio = arith.divf %x, %y : f32
      affine.store %ratio, %t[%j] : !row
    }
    affine.for %j = 0 to 64 {
      %x = affine.load %t[63 - %j] : !row
      %total = affine.load %b[%i] : !row
      %sum = arith.addf %total, %x : f32
      affine.store %sum, %b[%i] : !row
    }
  }
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%j] : !row
      %total = affine.load %b[%i] : !row
      %sum = arith.addf %total, %x : f32
      affine.store %sum, %b[%i] : !row
    }
  }
  return
}
