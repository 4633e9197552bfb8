// RUN: tenure-opt %s --tenure-check --split-input-file --verify-diagnostics

func.func @free_before_the_await(%x: f32) {
  // expected-note @below {{it comes from here}}
  %a = memref.alloc() : memref<4xf32>
  %token = async.execute {
    // expected-note @below {{the task uses it here}}
    affine.store %x, %a[0] : memref<4xf32>
    async.yield
  }
  // expected-error @below {{free that races with a task}}
  memref.dealloc %a : memref<4xf32>
  async.await %token : !async.token
  return
}

// -----

func.func @unordered_tasks(%a: memref<4xf32>, %x: f32) {
  %first = async.execute {
    // expected-note @below {{the task uses the same memory here}}
    linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
    async.yield
  }
  %second = async.execute {
    // expected-error @below {{data race with a task}}
    %y = affine.load %a[1] : memref<4xf32>
    async.yield
  }
  return
}

// -----

// A dependency orders the two, and a group stands for all of its members.
func.func @ordered(%x: f32, %n: index) {
  %a = memref.alloc() : memref<4xf32>
  %first = async.execute {
    linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
    async.yield
  }
  %group = async.create_group %n : !async.group
  affine.for %i = 0 to 100 {
    %reader = async.execute [%first] {
      %y = affine.load %a[1] : memref<4xf32>
      async.yield
    }
    %rank = async.add_to_group %reader, %group : !async.token
  }
  async.await_all %group
  memref.dealloc %a : memref<4xf32>
  return
}

// -----

func.func @value_that_nobody_frees() {
  %token, %value = async.execute -> !async.value<memref<4xf32>> {
    // expected-error @below {{leak}}
    %a = memref.alloc() : memref<4xf32>
    async.yield %a : memref<4xf32>
  }
  %a = async.await %value : !async.value<memref<4xf32>>
  return
}

// -----

// expected-error @below {{leak: a reference to this handle is never dropped}}
func.func @no_drop_on_the_error_edge(%token: !async.token) {
  async.runtime.await %token : !async.token
  %failed = async.runtime.is_error %token : !async.token
  // expected-note @below {{when this condition is true}}
  cf.cond_br %failed, ^error, ^fine
^fine:
  async.runtime.drop_ref %token {count = 1 : i64} : !async.token
  return
^error:
  return
}

// -----

// expected-note @below {{it comes from here}}
func.func @used_after_the_drop(%token: !async.token) {
  // expected-note @below {{the last reference goes here}}
  async.runtime.drop_ref %token {count = 1 : i64} : !async.token
  // expected-error @below {{use of a handle after its last reference is gone}}
  async.runtime.await %token : !async.token
  return
}

// -----

// expected-note @below {{it comes from here}}
func.func @dropped_too_often(%token: !async.token) {
  // expected-error @below {{release of a reference that is not there}}
  async.runtime.drop_ref %token {count = 2 : i64} : !async.token
  return
}
