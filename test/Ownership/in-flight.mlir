// A pipeline of 10,000 items, each with three buffers, holds only those in
// flight. The loop stays at most two items ahead of the consumer.
// RUN: %count %s -O0 | FileCheck %s --match-full-lines
// RUN: env TENURE_NUM_THREADS=1 %count %s -O0 | FileCheck %s --match-full-lines

// CHECK: 49995000
// CHECK-NEXT: buffers: allocated=30001 peak={{([0-9]|1[0-9])}} live=0

func.func @main() {
  %zero = arith.constant 0 : index
  %total = memref.alloc() : memref<index>
  memref.store %zero, %total[] : memref<index>
  %start = async.execute { async.yield }
  %end:2 = affine.for %i = 0 to 10000 iter_args(%older = %start, %previous = %start) -> (!async.token, !async.token) {
    // Captured, so it gets a hold.
    %input = memref.alloc() : memref<index>
    memref.store %i, %input[] : memref<index>
    // Read once, so it moves.
    %t1, %first = async.execute -> !async.value<memref<index>> {
      %m = bufferization.clone %input : memref<index> to memref<index>
      async.yield %m : memref<index>
    }
    // Read twice, so it gets a hold.
    %t2, %second = async.execute (%first as %in: !async.value<memref<index>>) -> !async.value<memref<index>> {
      %m = bufferization.clone %in : memref<index> to memref<index>
      async.yield %m : memref<index>
    }
    %consumed = async.execute [%previous] (%second as %in: !async.value<memref<index>>) {
      %again = async.await %second : !async.value<memref<index>>
      %x = memref.load %again[] : memref<index>
      %sum = memref.load %total[] : memref<index>
      %new = arith.addi %sum, %x : index
      memref.store %new, %total[] : memref<index>
      async.yield
    }
    async.await %older : !async.token
    affine.yield %previous, %consumed : !async.token, !async.token
  }
  async.await %end#1 : !async.token
  %result = memref.load %total[] : memref<index>
  vector.print %result : index
  return
}
