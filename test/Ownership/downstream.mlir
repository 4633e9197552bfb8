// The ops of the example dialect in Pool/ get their own frees and rules.
// RUN: env OPT=pool-opt %dealloc %s | FileCheck %s \
// RUN:   --implicit-check-not=memref.dealloc --implicit-check-not=pool.give_back

// The row is a view of the table, and not of the key.
// CHECK-LABEL: func @view
// CHECK: %[[TABLE:.*]] = pool.take
// CHECK: pool.look_up
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: "use"
// CHECK-NEXT: pool.give_back %arg0, %[[TABLE]]
func.func @view(%pool: i32) {
  %table = pool.take %pool : (i32) -> memref<8xf32>
  %key = memref.alloc() : memref<f32>
  %row = pool.look_up %table, %key : (memref<8xf32>, memref<f32>) -> memref<2xf32>
  "use"(%row) : (memref<2xf32>) -> ()
  return
}

// Both ops' buffers go back in the same way, so the loop needs no flag.
// CHECK-LABEL: func @exchanged
// CHECK: %[[LAST:.*]] = scf.for {{.*}} -> (memref<8xf32>)
// CHECK: pool.give_back %arg0, %[[LAST]]
func.func @exchanged(%pool: i32, %n: index) {
  %first = pool.take %pool : (i32) -> memref<8xf32>
  %last = scf.for %i = %n to %n step %n iter_args(%m = %first) -> memref<8xf32> {
    %next = pool.exchange %pool, %m : (i32, memref<8xf32>) -> memref<8xf32>
    scf.yield %next : memref<8xf32>
  }
  return
}

// Each kind of allocation has its own flag.
// CHECK-LABEL: func @two_kinds
// CHECK: %[[R:.*]]:3 = scf.if
// CHECK: scf.if %[[R]]#1
// CHECK-NEXT: memref.dealloc %[[R]]#0
// CHECK: scf.if %[[R]]#2
// CHECK-NEXT: pool.give_back %arg0, %[[R]]#0
func.func @two_kinds(%pool: i32, %c: i1) {
  %r = scf.if %c -> memref<8xf32> {
    %m = pool.take %pool : (i32) -> memref<8xf32>
    scf.yield %m : memref<8xf32>
  } else {
    %m = memref.alloc() : memref<8xf32>
    scf.yield %m : memref<8xf32>
  }
  return
}

func.func private @from_some_pool() -> memref<8xf32> {
  %pool = arith.constant 3 : i32
  %m = pool.take %pool : (i32) -> memref<8xf32>
  return %m : memref<8xf32>
}

// CHECK-LABEL: func @pool_out_of_sight
func.func @pool_out_of_sight() {
  // expected-warning @below {{what its allocator needs is not available here}}
  %m = call @from_some_pool() : () -> memref<8xf32>
  return
}
