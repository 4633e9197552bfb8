// A buffer may be freed before a branch passes it to an argument that nothing uses.
// RUN: tenure-opt %s --tenure-dealloc > %t.once
// RUN: tenure-opt %t.once --tenure-dealloc | diff %t.once -
// RUN: FileCheck %s --implicit-check-not=memref.dealloc < %t.once

// CHECK-COUNT-2: memref.dealloc
func.func @lend(%which: i1, %other: memref<4xf32>) {
  %own = memref.alloc() : memref<4xf32>
  cf.cond_br %which, ^first, ^second
^first:
  cf.br ^end(%own : memref<4xf32>)
^second:
  cf.br ^end(%other : memref<4xf32>)
^end(%unused: memref<4xf32>):
  return
}
