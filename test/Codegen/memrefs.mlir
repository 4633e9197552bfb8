// Layouts, memory spaces, copies and large globals.
// RUN: tenure run %s | FileCheck %s
// RUN: tenure build %s --cpu x86-64-v3 -O0 -o %t
// RUN: valgrind -q --leak-check=full --error-exitcode=1 %t | FileCheck %s

#tiles = affine_map<(i, j) -> (i floordiv 2, j floordiv 2, i mod 2, j mod 2)>

memref.global "private" constant @source : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @sevens : memref<300x1001xi32> = dense<7>

func.func private @printMemrefI32(memref<*xi32>)

func.func private @copy_unranked(%from: memref<*xi32>, %to: memref<*xi32>) {
  memref.copy %from, %to : memref<*xi32> to memref<*xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1000 = arith.constant 1000 : index
  %source = memref.get_global @source : memref<2x3xi32>

  %turned = memref.transpose %source (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %far = memref.alloc() : memref<3x2xi32, 2>
  memref.copy %turned, %far : memref<3x2xi32, strided<[1, 3]>> to memref<3x2xi32, 2>
  %tiled = memref.alloc() : memref<3x2xi32, #tiles>
  linalg.copy ins(%far : memref<3x2xi32, 2>) outs(%tiled : memref<3x2xi32, #tiles>)
  // CHECK: 6
  %corner = memref.load %tiled[%c2, %c1] : memref<3x2xi32, #tiles>
  vector.print %corner : i32

  %near = memref.memory_space_cast %far : memref<3x2xi32, 2> to memref<3x2xi32>
  %from = memref.cast %near : memref<3x2xi32> to memref<*xi32>
  %target = memref.alloc() : memref<3x2xi32>
  %to = memref.cast %target : memref<3x2xi32> to memref<*xi32>
  call @copy_unranked(%from, %to) : (memref<*xi32>, memref<*xi32>) -> ()
  // CHECK-NEXT: Unranked Memref base@ = 0x{{.*}} rank = 2 offset = 0 sizes = [3, 2] strides = [2, 1] data =
  // CHECK-NEXT: {{\[}}[1,   4],
  // CHECK-NEXT: [2,   5],
  // CHECK-NEXT: [3,   6]]
  call @printMemrefI32(%to) : (memref<*xi32>) -> ()

  %short = memref.alloc(%c1) : memref<?xi32>
  memref.store %corner, %short[%c0] : memref<?xi32>
  %long = memref.realloc %short(%c1000) : memref<?xi32> to memref<?xi32>
  %kept = memref.load %long[%c0] : memref<?xi32>
  %sevens = memref.get_global @sevens : memref<300x1001xi32>
  %old = memref.atomic_rmw addi %kept, %sevens[%c2, %c1000] : (i32, memref<300x1001xi32>) -> i32
  %new = memref.load %sevens[%c2, %c1000] : memref<300x1001xi32>
  // CHECK-NEXT: 13
  vector.print %new : i32

  // CHECK-NEXT: 4
  %shape = memref.alloca() : memref<1xindex>
  %c6 = arith.constant 6 : index
  memref.store %c6, %shape[%c0] : memref<1xindex>
  %flat = memref.reshape %target(%shape) : (memref<3x2xi32>, memref<1xindex>) -> memref<6xi32>
  %second = memref.load %flat[%c1] : memref<6xi32>
  vector.print %second : i32
  return
}
