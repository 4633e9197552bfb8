// A million trips with stack allocations fit in a stack of 1 MiB.
// RUN: tenure build %s -O0 -o %t && bash -c 'ulimit -s 1024; %t' | FileCheck %s
// RUN: tenure build %s -o %t && bash -c 'ulimit -s 1024; %t' | FileCheck %s

func.func private @rank_of(%buffer: memref<*xindex>) -> index {
  %rank = memref.rank %buffer : memref<*xindex>
  return %rank : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %trips = arith.constant 1000000 : index
  %total = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %c0) -> index {
    %fixed = memref.alloca() : memref<64xindex>
    %last = arith.remui %i, %c7 : index
    %size = arith.addi %last, %c1 : index
    %sized = memref.alloca(%size) : memref<?xindex>
    scf.for %j = %c0 to %size step %c1 {
      memref.store %j, %sized[%j] : memref<?xindex>
      memref.store %c1, %fixed[%j] : memref<64xindex>
    }
    %unranked = memref.cast %sized : memref<?xindex> to memref<*xindex>
    %rank = func.call @rank_of(%unranked) : (memref<*xindex>) -> index
    %scoped = memref.alloca_scope -> index {
      %inner = memref.alloca(%size) : memref<?xindex>
      scf.for %j = %c0 to %size step %c1 {
        %one = memref.load %fixed[%j] : memref<64xindex>
        memref.store %one, %inner[%j] : memref<?xindex>
      }
      %value = memref.load %inner[%last] : memref<?xindex>
      memref.alloca_scope.return %value : index
    }
    %a = memref.load %sized[%last] : memref<?xindex>
    %b = arith.addi %a, %rank : index
    %c = arith.addi %b, %scoped : index
    %next = arith.addi %sum, %c : index
    scf.yield %next : index
  }
  // CHECK: 4999997
  vector.print %total : index

  // A buffer that reaches the next trip is not shared with that trip's.
  %first = memref.alloca() : memref<index>
  memref.store %c7, %first[] : memref<index>
  cf.br ^trip(%c0, %first : index, memref<index>)
^trip(%n: index, %previous: memref<index>):
  %fresh = memref.alloca() : memref<index>
  memref.store %n, %fresh[] : memref<index>
  %old = memref.load %previous[] : memref<index>
  %after = arith.addi %n, %c1 : index
  %again = arith.cmpi ult, %after, %c7 : index
  cf.cond_br %again, ^trip(%after, %fresh : index, memref<index>), ^done
^done:
  // CHECK-NEXT: 5
  vector.print %old : index
  return
}
