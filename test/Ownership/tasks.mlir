// A plain free where completion is proved, a hold otherwise, and no added wait.
// RUN: %dealloc %s | FileCheck %s --implicit-check-not=memref.dealloc \
// RUN:   --implicit-check-not="tenure.hold" --implicit-check-not=async.await

// CHECK-LABEL: func @through_dependency
// CHECK: async.await
// CHECK-NEXT: memref.dealloc
func.func @through_dependency() {
  %m = memref.alloc() : memref<f32>
  %first = async.execute {
    "use"(%m) : (memref<f32>) -> ()
    async.yield
  }
  %second = async.execute [%first] { async.yield }
  async.await %second : !async.token
  "later"() : () -> ()
  return
}

// CHECK-LABEL: func @through_group
// CHECK: async.await_all
// CHECK-NEXT: memref.dealloc
func.func @through_group(%n: index) {
  %m = memref.alloc() : memref<f32>
  %group = async.create_group %n : !async.group
  affine.for %i = 0 to %n {
    %t = async.execute {
      "use"(%m) : (memref<f32>) -> ()
      async.yield
    }
    %rank = async.add_to_group %t, %group : !async.token
  }
  async.await_all %group
  return
}

// CHECK-LABEL: func @through_chain
// CHECK: async.await
// CHECK-NEXT: memref.dealloc
func.func @through_chain(%n: index) {
  %m = memref.alloc() : memref<f32>
  %start = async.execute { async.yield }
  %last = affine.for %i = 0 to %n iter_args(%previous = %start) -> !async.token {
    %t = async.execute [%previous] {
      "use"(%m) : (memref<f32>) -> ()
      async.yield
    }
    affine.yield %t : !async.token
  }
  async.await %last : !async.token
  return
}

// Only the last task is waited for.
// CHECK-LABEL: func @broken_chain
// CHECK: %[[HOLD:.*]] = tenure.hold of
// CHECK: "use"
// CHECK-NEXT: tenure.keep %[[HOLD]]
// CHECK: async.await
func.func @broken_chain(%n: index) {
  %m = memref.alloc() : memref<f32>
  %start = async.execute { async.yield }
  %last = affine.for %i = 0 to %n iter_args(%previous = %start) -> !async.token {
    %t = async.execute {
      "use"(%m) : (memref<f32>) -> ()
      async.yield
    }
    affine.yield %t : !async.token
  }
  async.await %last : !async.token
  return
}

func.func private @launch(%m: memref<f32>) -> !async.token {
  %t = async.execute {
    "use"(%m) : (memref<f32>) -> ()
    async.yield
  }
  return %t : !async.token
}

// CHECK-LABEL: func @through_callee
// CHECK: async.await
// CHECK-NEXT: memref.dealloc
func.func @through_callee() {
  %m = memref.alloc() : memref<f32>
  %t = call @launch(%m) : (memref<f32>) -> !async.token
  async.await %t : !async.token
  return
}

// CHECK-LABEL: func @one_reader
// CHECK: "use"
// CHECK-NEXT: memref.dealloc
func.func @one_reader() {
  %t, %v = async.execute -> !async.value<memref<f32>> {
    %m = memref.alloc() : memref<f32>
    async.yield %m : memref<f32>
  }
  %u = async.execute (%v as %m: !async.value<memref<f32>>) {
    "use"(%m) : (memref<f32>) -> ()
    async.yield
  }
  return
}

// A stack buffer is not ours, however long the task runs.
// CHECK-LABEL: func @never_ours
func.func @never_ours() {
  %m = memref.alloca() : memref<f32>
  %t = async.execute {
    "use"(%m) : (memref<f32>) -> ()
    async.yield
  }
  return
}

// -----

// A wait that survives a failure does not prove that the child has ended. What
// a task owns across an assertion needs a hold, and what it frees before does not.
// CHECK-LABEL: func @failure
// CHECK: tenure.hold of %alloc :
// CHECK: memref.dealloc
// CHECK: tenure.hold of
// CHECK: async.await
func.func @failure(%c: i1) {
  %m = memref.alloc() : memref<f32>
  %parent = async.execute {
    %child = async.execute {
      "use"(%m) : (memref<f32>) -> ()
      async.yield
    }
    %brief = memref.alloc() : memref<f32>
    %lasting = memref.alloc() : memref<f32>
    cf.assert %c, "may fail"
    "use"(%lasting) : (memref<f32>) -> ()
    async.await %child : !async.token
    async.yield
  }
  async.runtime.await %parent : !async.token
  return
}

// -----

// An async.func has no stack on which to record that a free has happened.
// CHECK-LABEL: func private @freed_in_loop
// CHECK: %[[HOLD:.*]] = tenure.hold of
// CHECK: tenure.disown %[[HOLD]]
// CHECK-NEXT: memref.dealloc
async.func private @freed_in_loop(%n: index) -> !async.token {
  %m = memref.alloc() : memref<f32>
  scf.for %i = %n to %n step %n {
    memref.dealloc %m : memref<f32>
  }
  return
}

// A wait on one branch proves nothing on the other.
// CHECK-LABEL: func @wait_on_one_branch
// CHECK: tenure.hold of
// CHECK: async.await
func.func @wait_on_one_branch(%waits: i1) {
  %m = memref.alloc() : memref<f32>
  %task = async.execute {
    "use"(%m) : (memref<f32>) -> ()
    async.yield
  }
  scf.if %waits {
    async.await %task : !async.token
  }
  return
}
