// A failure in an ordinary function fails the task that called it, however deep,
// and every buffer on the way is freed.
// RUN: %run_checked %s %t

func.func private @sched_yield() -> i32

// Counts down to zero, with buffers on the heap and the stack at every level.
func.func private @descend(%n: index, %forbidden: index) -> memref<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.addi %n, %c1 : index
  %own = memref.alloc(%size) : memref<?xindex>
  %cell = memref.alloca() : memref<index>
  affine.for %i = 0 to %size {
    affine.store %n, %own[%i] : memref<?xindex>
  }
  affine.store %n, %cell[] : memref<index>
  %fine = arith.cmpi ne, %n, %forbidden : index
  cf.assert %fine, "forbidden"
  %bottom = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %bottom, ^bottom, ^deeper
^bottom:
  return %own : memref<?xindex>
^deeper:
  %less = arith.subi %n, %c1 : index
  %below = call @descend(%less, %forbidden) : (index, index) -> memref<?xindex>
  %a = memref.load %below[%c0] : memref<?xindex>
  %b = memref.load %cell[] : memref<index>
  %sum = arith.addi %a, %b : index
  memref.store %sum, %own[%c0] : memref<?xindex>
  return %own : memref<?xindex>
}

// This one fails by awaiting a task that does.
func.func private @wait_for_descent(%forbidden: index) -> index {
  %done, %value = async.execute -> !async.value<index> {
    %r = func.call @sched_yield() : () -> i32
    %c4 = arith.constant 4 : index
    %sums = func.call @descend(%c4, %forbidden) : (index, index) -> memref<?xindex>
    %sum = affine.load %sums[0] : memref<?xindex>
    async.yield %sum : index
  }
  %sum = async.await %value : !async.value<index>
  return %sum : index
}

func.func private @attempt(%forbidden: index) {
  %done = async.execute {
    %sum = func.call @wait_for_descent(%forbidden) : (index) -> index
    vector.print %sum : index
    async.yield
  }
  async.runtime.await %done : !async.token
  %failed = async.runtime.is_error %done : !async.token
  vector.print %failed : i1
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  // CHECK: 10
  // CHECK: 0
  call @attempt(%c9) : (index) -> ()
  // CHECK: 1
  call @attempt(%c2) : (index) -> ()
  // Outside a task, the functions stay as they are.
  %sum = call @wait_for_descent(%c9) : (index) -> index
  // CHECK: 10
  vector.print %sum : index
  return
}
