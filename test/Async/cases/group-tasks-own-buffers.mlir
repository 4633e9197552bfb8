// Each trip of a loop allocates a buffer for a task that is only waited for, as a group, after the
// loop.
// RUN: %run_checked %s %t
// CHECK: 70

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %out = memref.alloc() : memref<5xi32>
  %out_any = memref.cast %out : memref<5xi32> to memref<?xi32>
  func.call @fill(%out_any, %k1) : (memref<?xi32>, i32) -> ()
  %group = async.create_group %c5 : !async.group
  scf.for %i = %c0 to %c5 step %c1 {
    %job = memref.alloc() : memref<2xi32>
    %k = arith.index_cast %i : index to i32
    memref.store %k, %job[%c0] : memref<2xi32>
    %t = async.execute {
      func.call @spin() : () -> ()
      %v = memref.load %job[%c0] : memref<2xi32>
      %w = arith.addi %v, %k2 : i32
      memref.store %w, %out[%i] : memref<5xi32>
      async.yield
    }
    %rank = async.add_to_group %t, %group : !async.token
  }
  async.await_all %group
  func.call @show(%out_any) : (memref<?xi32>) -> ()
  return
}

func.func private @fill(%m: memref<?xi32>, %seed: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k13 = arith.constant 13 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %k = arith.index_cast %i : index to i32
    %a = arith.muli %k, %seed : i32
    %b = arith.remui %a, %k13 : i32
    %v = arith.addi %b, %seed : i32
    memref.store %v, %m[%i] : memref<?xi32>
  }
  return
}

// Prints the sum of the elements, each weighted by its position from 1.
func.func private @show(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %k0) -> i32 {
    %k = arith.index_cast %i : index to i32
    %w = arith.addi %k, %k1 : i32
    %v = memref.load %m[%i] : memref<?xi32>
    %p = arith.muli %v, %w : i32
    %next = arith.addi %acc, %p : i32
    scf.yield %next : i32
  }
  vector.print %sum : i32
  return
}

// Burns time, so that whoever does not wait for the caller gets ahead of it.
func.func private @spin() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c200000 = arith.constant 200000 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %k0, %cell[] : memref<i32>
  scf.for %i = %c0 to %c200000 step %c1 {
    %old = memref.atomic_rmw addi %k1, %cell[] : (i32, memref<i32>) -> i32
  }
  return
}
