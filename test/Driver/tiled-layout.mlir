// A tiled layout that C can see keeps its order in memory, and the header describes its tiles.
// RUN: rm -rf %t && mkdir %t
// RUN: tenure build %s -o %t/tiles.o --header %t/tiles.h --threads 1
// RUN: %cc -std=c99 -Wall -Werror -I%t %S/Inputs/tiles_user.c %t/tiles.o -o %t/user
// RUN: %t/user | FileCheck %s

// RUN: sed 's|// VECTOR ||' %s | not tenure build - --emit=llvm 2>&1 | FileCheck %s --check-prefix=REFUSED

!tiles = memref<4x4xi32, affine_map<(i, j) -> (i floordiv 2, j floordiv 2, i mod 2, j mod 2)>>

// CHECK: 0 1 4 5 2 3 6 7 8 9 12 13 10 11 14 15
func.func @tile(%rows: memref<4x4xi32>, %tiles: !tiles) {
  memref.copy %rows, %tiles : memref<4x4xi32> to !tiles
  return
}

// CHECK-NEXT: 6
func.func @at(%tiles: !tiles, %i: index, %j: index) -> i32 {
  // REFUSED: :[[@LINE+1]]:{{[0-9]+}}: error: cannot lower 'vector.load' on a tiled layout
  // VECTOR %v = vector.load %tiles[%i, %j] : !tiles, vector<1xi32>
  %x = memref.load %tiles[%i, %j] : !tiles
  return %x : i32
}

// CHECK-NEXT: 0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30
func.func @twice(%tiles: !tiles, %rows: memref<4x4xi32>) {
  linalg.add ins(%tiles, %tiles : !tiles, !tiles) outs(%rows : memref<4x4xi32>)
  return
}
