// RUN: tenure-opt %s --tenure-check --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @leak() {
  // expected-error @below {{leak: this buffer is never freed}}
  %a = memref.alloc() : memref<4xf32>
  return
}

// -----

func.func @leak_on_one_path(%c: i1) {
  // expected-error @below {{leak}}
  %a = memref.alloc() : memref<4xf32>
  // expected-note @below {{when this condition is false}}
  scf.if %c {
    memref.dealloc %a : memref<4xf32>
  }
  return
}

// -----

func.func @double_free_through_a_merge(%c: i1) {
  // expected-note @below {{it comes from here}}
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  // expected-note @below {{when this condition is true}}
  cf.cond_br %c, ^join(%a : memref<4xf32>), ^other
^other:
  %fresh = memref.alloc() : memref<4xf32>
  cf.br ^join(%fresh : memref<4xf32>)
^join(%chosen: memref<4xf32>):
  // expected-note @below {{it is first freed here}}
  memref.dealloc %chosen : memref<4xf32>
  // expected-error @below {{double free}}
  memref.dealloc %a : memref<4xf32>
  memref.dealloc %b : memref<4xf32>
  return
}

// -----

func.func private @consume(%a: memref<?xf32>) {
  // expected-note @below {{it is freed here}}
  memref.dealloc %a : memref<?xf32>
  return
}

func.func @use_after_a_callee_frees() -> f32 {
  // expected-note @below {{it comes from here}}
  %a = memref.alloc() : memref<4xf32>
  %cast = memref.cast %a : memref<4xf32> to memref<?xf32>
  call @consume(%cast) : (memref<?xf32>) -> ()
  // expected-error @below {{use after free}}
  %x = affine.load %a[0] : memref<4xf32>
  return %x : f32
}

// -----

func.func @freed_on_every_trip() {
  // expected-note @below {{it comes from here}}
  %a = memref.alloc() : memref<4xf32>
  affine.for %i = 0 to 2 {
    // expected-error @below {{double free}}
    // expected-note @below {{it is first freed here}}
    memref.dealloc %a : memref<4xf32>
  }
  return
}

// -----

memref.global @table : memref<4xf32> = uninitialized

// expected-note @below {{it comes from here}}
func.func @not_ours_to_free(%borrowed: memref<4xf32>) {
  // expected-error @below {{free of a borrowed argument}}
  memref.dealloc %borrowed : memref<4xf32>
  // expected-note @below {{it comes from here}}
  %stack = memref.alloca() : memref<4xf32>
  // expected-error @below {{free of a stack buffer}}
  memref.dealloc %stack : memref<4xf32>
  // expected-note @below {{it comes from here}}
  %global = memref.get_global @table : memref<4xf32>
  // expected-error @below {{free of a global}}
  memref.dealloc %global : memref<4xf32>
  // expected-note @below {{it comes from here}}
  %heap = memref.alloc() : memref<4xf32>
  %view = memref.subview %heap[1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  // expected-error @below {{free of a view}}
  memref.dealloc %view : memref<2xf32, strided<[1], offset: 1>>
  return
}

// -----

// expected-error @below {{return of a stack buffer}}
func.func @returns_its_stack() -> memref<4xf32> {
  // expected-note @below {{it comes from here}}
  %stack = memref.alloca() : memref<4xf32>
  return %stack : memref<4xf32>
}

// -----

// A flag says who owns the carried buffer. Nothing is wrong.
func.func @ownership_flag(%start: memref<4xf32>, %n: index) {
  %false = arith.constant false
  %true = arith.constant true
  %last, %owned = affine.for %i = 0 to %n iter_args(%old = %start, %mine = %false) -> (memref<4xf32>, i1) {
    %new = memref.alloc() : memref<4xf32>
    memref.copy %old, %new : memref<4xf32> to memref<4xf32>
    scf.if %mine {
      memref.dealloc %old : memref<4xf32>
    }
    affine.yield %new, %true : memref<4xf32>, i1
  }
  scf.if %owned {
    memref.dealloc %last : memref<4xf32>
  }
  return
}

// -----

// This is right, though only arithmetic could show it, so there is no error.
func.func @opposite_conditions(%n: index, %m: index) {
  // expected-warning @below {{possible leak}}
  // expected-note @below {{it comes from here}}
  %a = memref.alloc() : memref<4xf32>
  %less = arith.cmpi slt, %n, %m : index
  %not_less = arith.cmpi sge, %n, %m : index
  // expected-note @below {{when this condition is true}}
  // expected-note @below {{when this condition is false}}
  scf.if %less {
    // expected-note @below {{it is first freed here}}
    memref.dealloc %a : memref<4xf32>
  }
  // expected-note @below {{when this condition is true}}
  // expected-note @below {{when this condition is false}}
  scf.if %not_less {
    // expected-warning @below {{possible double free}}
    memref.dealloc %a : memref<4xf32>
  }
  return
}

// -----

func.func @given_to_an_unknown_op() {
  // expected-warning @below {{cannot show that this buffer is freed}}
  %a = memref.alloc() : memref<4xf32>
  "other.consume"(%a) : (memref<4xf32>) -> ()
  return
}

// -----

// A flag is followed through a cell on the stack.
func.func @flag_in_cell(%early: i1) {
  %true = arith.constant true
  %false = arith.constant false
  %cell = memref.alloca() : memref<i1>
  %buffer = memref.alloc() : memref<4xf32>
  memref.store %true, %cell[] : memref<i1>
  scf.if %early {
    memref.dealloc %buffer : memref<4xf32>
    memref.store %false, %cell[] : memref<i1>
  }
  %owned = memref.load %cell[] : memref<i1>
  scf.if %owned {
    memref.dealloc %buffer : memref<4xf32>
  }
  return
}

// -----

// What a recursive or indirect call returns is followed.
func.func private @make(%deeper: i1) -> memref<4xf32> {
  %false = arith.constant false
  // expected-note @below {{when this condition is true}}
  scf.if %deeper {
    %callee = func.constant @make : (i1) -> memref<4xf32>
    %lost = func.call_indirect %callee(%false) : (i1) -> memref<4xf32>
  }
  // expected-error @below {{leak: this buffer is never freed}}
  %buffer = memref.alloc() : memref<4xf32>
  return %buffer : memref<4xf32>
}

func.func @recursion(%deeper: i1) {
  %buffer = call @make(%deeper) : (i1) -> memref<4xf32>
  memref.dealloc %buffer : memref<4xf32>
  return
}

// -----

func.func @returned_as_a_tensor() -> tensor<4xf32> {
  // expected-warning @below {{cannot show that this buffer is freed}}
  %a = memref.alloc() : memref<4xf32>
  %t = bufferization.to_tensor %a restrict : memref<4xf32> to tensor<4xf32>
  return %t : tensor<4xf32>
}
