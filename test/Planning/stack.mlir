// RUN: tenure-opt %s --tenure-plan-memory=stack-budget=6000 | FileCheck %s --implicit-check-not=memref.alloc

func.func private @use(memref<1024xf32>)
func.func private @use_small(memref<4xf32>)

// CHECK-LABEL: func @in_a_loop
// CHECK-NEXT: memref.alloca() {alignment = 64 : i64}
// CHECK-NEXT: affine.for
// CHECK-NOT: dealloc
func.func @in_a_loop() {
  affine.for %i = 0 to 1000000 {
    %a = memref.alloc() : memref<1024xf32>
    func.call @use(%a) : (memref<1024xf32>) -> ()
    memref.dealloc %a : memref<1024xf32>
  }
  return
}

// The callee has spent most of the budget.
// CHECK-LABEL: func @caller
// CHECK: memref.alloca() : memref<4xf32>
// CHECK: memref.alloc() : memref<1024xf32>
func.func @caller() {
  %a = memref.alloc() : memref<1024xf32>
  call @use(%a) : (memref<1024xf32>) -> ()
  %b = memref.alloc() : memref<4xf32>
  call @use_small(%b) : (memref<4xf32>) -> ()
  call @in_a_loop() : () -> ()
  memref.dealloc %a : memref<1024xf32>
  memref.dealloc %b : memref<4xf32>
  return
}

// CHECK-LABEL: func @recursive
// CHECK: memref.alloc()
func.func @recursive() {
  %a = memref.alloc() : memref<4xf32>
  call @use_small(%a) : (memref<4xf32>) -> ()
  call @recursive() : () -> ()
  memref.dealloc %a : memref<4xf32>
  return
}

// CHECK-LABEL: func @returned
// CHECK: memref.alloc()
func.func @returned() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  return %a : memref<4xf32>
}

// A coroutine frame takes tiny buffers only.
// CHECK-LABEL: func @task
// CHECK: async.execute
// CHECK-NEXT: memref.alloca() : memref<4xf32>
// CHECK: memref.alloc() : memref<512xf32>
func.func @task(%x: f32, %i: index) {
  %token = async.execute {
    %tiny = memref.alloc() : memref<4xf32>
    linalg.fill ins(%x : f32) outs(%tiny : memref<4xf32>)
    %y = memref.load %tiny[%i] : memref<4xf32>
    %row = memref.alloc() : memref<512xf32>
    linalg.fill ins(%y : f32) outs(%row : memref<512xf32>)
    %z = memref.load %row[%i] : memref<512xf32>
    vector.print %z : f32
    async.yield
  }
  return
}

// CHECK-LABEL: func @coroutine
// CHECK: memref.alloc()
async.func @coroutine(%x: f32, %i: index) -> !async.value<f32> {
  %tiny = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%tiny : memref<4xf32>)
  %y = memref.load %tiny[%i] : memref<4xf32>
  return %y : f32
}

// Each chunk has its own scratch.
// CHECK-LABEL: func @threaded
// CHECK: scf.parallel
// CHECK-NEXT: memref.alloca()
func.func @threaded(%c0: index, %c1: index, %n: index) {
  scf.parallel (%chunk) = (%c0) to (%n) step (%c1) {
    %a = memref.alloc() : memref<1024xf32>
    func.call @use(%a) : (memref<1024xf32>) -> ()
    memref.dealloc %a : memref<1024xf32>
    scf.reduce
  } {tenure.threaded}
  return
}

// The last tile is shorter, and none is longer than 32.
// CHECK-LABEL: func @bounded_size
// CHECK-NEXT: memref.alloca() {alignment = 64 : i64} : memref<128xi8>
func.func @bounded_size(%n: index, %x: f32) {
  affine.for %i = 0 to %n step 32 {
    %size = affine.min affine_map<(i)[n] -> (32, n - i)>(%i)[%n]
    %tile = memref.alloc(%size) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%tile : memref<?xf32>)
    %y = affine.load %tile[0] : memref<?xf32>
    vector.print %y : f32
    memref.dealloc %tile : memref<?xf32>
  }
  return
}
