// Which tasks get a version that runs inline, and under what test.
// RUN: tenure-opt %s --tenure-async-to-llvm | FileCheck %s --implicit-check-not='private @{{[a-z_]*}}.task0.inline'

func.func private @unknown()

// CHECK-LABEL: func.func private @tiny.task0(
// CHECK:         call @tenure.has_succeeded(%arg0)
// CHECK:       func.func private @tiny.task0.inline(
// CHECK-NOT:     llvm.intr.coro
// CHECK:       func.func private @tiny.task0.queued(
func.func @tiny(%after: !async.token, %cell: memref<f32>, %x: f32) {
  %done = async.execute [%after] {
    memref.store %x, %cell[] : memref<f32>
    async.yield
  }
  return
}

// The length of the loop is tested when the task starts.
// CHECK-LABEL: func.func private @sized.task0(
// CHECK:         memref.dim
// CHECK:         arith.cmpi sgt
// CHECK:         arith.cmpi sle
// CHECK:         call @tenureShouldRunInline
// CHECK:       func.func private @sized.task0.inline(
func.func @sized(%input: !async.value<memref<?xf32>>, %x: f32) {
  %done = async.execute (%input as %buffer: !async.value<memref<?xf32>>) {
    linalg.fill ins(%x : f32) outs(%buffer : memref<?xf32>)
    async.yield
  }
  return
}

// Every level of the recursion starts a task.
// CHECK:       func.func private @tree.task0.inline(
// CHECK:         call @tree.inline(
async.func private @tree(%deeper: i1) -> !async.token {
  scf.if %deeper {
    %left = async.execute {
      %below = async.call @tree(%deeper) : (i1) -> !async.token
      async.await %below : !async.token
      async.yield
    }
    async.await %left : !async.token
  }
  return
}

// The tasks below must all be queued.
func.func @long(%buffer: memref<1000000xf32>, %x: f32) {
  %done = async.execute {
    linalg.fill ins(%x : f32) outs(%buffer : memref<1000000xf32>)
    async.yield
  }
  return
}

func.func @loaded_bound(%bound: memref<index>, %c1: index) {
  %done = async.execute {
    %n = memref.load %bound[] : memref<index>
    scf.for %i = %c1 to %n step %c1 {
      memref.store %i, %bound[] : memref<index>
    }
    async.yield
  }
  return
}

func.func @calls_out() {
  %done = async.execute {
    func.call @unknown() : () -> ()
    async.yield
  }
  return
}

func.func private @serial(%deeper: i1) {
  scf.if %deeper {
    func.call @serial(%deeper) : (i1) -> ()
  }
  return
}

func.func @recurses(%deeper: i1) {
  %done = async.execute {
    func.call @serial(%deeper) : (i1) -> ()
    async.yield
  }
  return
}

func.func @underfilled() {
  %done = async.execute {
    %c2 = arith.constant 2 : index
    %group = async.create_group %c2 : !async.group
    async.await_all %group
    async.yield
  }
  return
}

func.func @nested_handle(%outer: !async.value<!async.token>) {
  %done = async.execute (%outer as %inner: !async.value<!async.token>) {
    async.await %inner : !async.token
    async.yield
  }
  return
}
