// An arena whose size overflows fails to allocate; it does not wrap round.
// RUN: tenure-opt %s --tenure-plan-memory -o %t
// RUN: FileCheck %s --check-prefix=IR < %t
// RUN: not tenure run -O0 %t -e product 2>&1 | FileCheck %s
// RUN: not tenure run -O0 %t -e sum 2>&1 | FileCheck %s
// RUN: not tenure run -O0 %t -e negative 2>&1 | FileCheck %s

// IR-COUNT-2: memref.view
// CHECK: error: out of memory

!grid = memref<?x?xi8>

func.func @pair(%rows: index, %columns: index) {
  %x = arith.constant 1 : i8
  %a = memref.alloc(%rows, %columns) : !grid
  %b = memref.alloc(%rows, %columns) : !grid
  affine.store %x, %a[0, 0] : !grid
  affine.store %x, %b[0, 0] : !grid
  %y = affine.load %a[0, 0] : !grid
  %z = affine.load %b[0, 0] : !grid
  vector.print %y : i8
  vector.print %z : i8
  memref.dealloc %a : !grid
  memref.dealloc %b : !grid
  return
}

func.func @product() {
  %n = arith.constant 0x100000000 : index
  call @pair(%n, %n) : (index, index) -> ()
  return
}

func.func @sum() {
  %n = arith.constant 0x4000000000000000 : index
  %two = arith.constant 2 : index
  call @pair(%n, %two) : (index, index) -> ()
  return
}

func.func @negative() {
  %n = arith.constant -1 : index
  call @pair(%n, %n) : (index, index) -> ()
  return
}
