// An scf.while grows a list with memref.realloc whenever it is full; the list is returned unranked.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: %count %s | FileCheck %s --match-full-lines

// CHECK: 16
// CHECK-NEXT: 16
// CHECK-NEXT: 100
// CHECK-NEXT: buffers: {{.*}} live=0

func.func @squares(%count: index) -> memref<*xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %start = memref.alloc(%c2) : memref<?xi32>
  %end, %list = scf.while (%i = %c0, %m = %start) : (index, memref<?xi32>) -> (index, memref<?xi32>) {
    %more = arith.cmpi ult, %i, %count : index
    scf.condition(%more) %i, %m : index, memref<?xi32>
  } do {
  ^bb0(%i: index, %m: memref<?xi32>):
    %room = memref.dim %m, %c0 : memref<?xi32>
    %full = arith.cmpi eq, %i, %room : index
    %target = scf.if %full -> memref<?xi32> {
      %twice = arith.muli %room, %c2 : index
      %grown = memref.realloc %m(%twice) : memref<?xi32> to memref<?xi32>
      scf.yield %grown : memref<?xi32>
    } else {
      scf.yield %m : memref<?xi32>
    }
    %k = arith.index_cast %i : index to i32
    %square = arith.muli %k, %k : i32
    memref.store %square, %target[%i] : memref<?xi32>
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %target : index, memref<?xi32>
  }
  %any = memref.cast %list : memref<?xi32> to memref<*xi32>
  return %any : memref<*xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %any = func.call @squares(%c11) : (index) -> memref<*xi32>
  %list = memref.cast %any : memref<*xi32> to memref<?xi32>
  %room = memref.dim %list, %c0 : memref<?xi32>
  vector.print %room : index
  %a = memref.load %list[%c4] : memref<?xi32>
  vector.print %a : i32
  %b = memref.load %list[%c10] : memref<?xi32>
  vector.print %b : i32
  return
}
