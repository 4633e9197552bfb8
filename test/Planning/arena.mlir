// RUN: tenure-opt %s --tenure-plan-memory --remarks-filter=planning 2>%t | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc
// RUN: FileCheck %s --check-prefix=REPORT < %t

!big = memref<100001xi8>
func.func private @step(!big, !big)
func.func private @use(memref<?xf32>)
func.func private @size() -> index
func.func private @make() -> !big

// REPORT: arena {{.*}} buffers=3, bytes=200064, lower-bound=200064
// CHECK-LABEL: func @chain
// CHECK: %[[ARENA:.*]] = memref.alloc() {alignment = 64 : i64} : memref<200064xi8>
// CHECK: memref.view %[[ARENA]][%c0]
// CHECK: memref.view %[[ARENA]][%c100032]
// CHECK: memref.view %[[ARENA]][%c0]
// CHECK: memref.dealloc %[[ARENA]]
func.func @chain() {
  %a = memref.alloc() : !big
  %b = memref.alloc() : !big
  %c = memref.alloc() : !big
  call @step(%a, %a) : (!big, !big) -> ()
  call @step(%a, %b) : (!big, !big) -> ()
  memref.dealloc %a : !big
  call @step(%b, %c) : (!big, !big) -> ()
  memref.dealloc %b : !big
  memref.dealloc %c : !big
  return
}

// The second size is computed ahead; the third cannot be.
// CHECK-LABEL: func @dynamic
// CHECK: arith.addi %arg0, %arg0
// CHECK: memref.alloc(%{{.*}}) {alignment = 64 : i64} : memref<?xi8>
// CHECK: memref.dealloc
// CHECK: call @size
// CHECK: memref.alloc(%{{.*}}) : memref<?xf32>
// CHECK: memref.dealloc
func.func @dynamic(%n: index) {
  %a = memref.alloc(%n) : memref<?xf32>
  call @use(%a) : (memref<?xf32>) -> ()
  memref.dealloc %a : memref<?xf32>
  %twice = arith.addi %n, %n : index
  %b = memref.alloc(%twice) : memref<?xf32>
  call @use(%b) : (memref<?xf32>) -> ()
  memref.dealloc %b : memref<?xf32>
  %late = call @size() : () -> index
  %c = memref.alloc(%late) : memref<?xf32>
  call @use(%c) : (memref<?xf32>) -> ()
  memref.dealloc %c : memref<?xf32>
  return
}

// An idle arena would add to whatever the callee allocates.
// CHECK-LABEL: func @around_a_call
// CHECK: memref.alloc
// CHECK: memref.dealloc
// CHECK: call @make
// CHECK: memref.alloc
// CHECK: memref.dealloc
func.func @around_a_call() -> !big {
  %a = memref.alloc() : !big
  call @step(%a, %a) : (!big, !big) -> ()
  memref.dealloc %a : !big
  %made = call @make() : () -> !big
  %b = memref.alloc() : !big
  call @step(%b, %made) : (!big, !big) -> ()
  memref.dealloc %b : !big
  return %made : !big
}

// A buffer that one branch uses costs nothing in the other.
// CHECK-LABEL: func @one_branch
// CHECK: scf.if
// CHECK-NEXT: memref.alloc
// CHECK: memref.dealloc
// CHECK-NEXT: vector.print
func.func @one_branch(%plain: i1, %x: i8, %i: index) {
  %a = memref.alloc() : !big
  scf.if %plain {
    linalg.fill ins(%x : i8) outs(%a : !big)
    %y = memref.load %a[%i] : !big
    vector.print %y : i8
  }
  memref.dealloc %a : !big
  return
}

// The task's buffer is in use until the await, though the parent is past it.
// CHECK-LABEL: func @beside_a_task
// CHECK: memref.alloc() {alignment = 64 : i64} : memref<200064xi8>
// CHECK: async.await
// CHECK-NEXT: memref.dealloc
func.func @beside_a_task(%x: i8, %i: index) {
  %a = memref.alloc() : !big
  %token = async.execute {
    linalg.fill ins(%x : i8) outs(%a : !big)
    async.yield
  }
  %b = memref.alloc() : !big
  call @step(%b, %b) : (!big, !big) -> ()
  async.await %token : !async.token
  memref.dealloc %b : !big
  memref.dealloc %a : !big
  return
}

// If the await fails, the task ends there, and would leak an arena.
// CHECK-LABEL: func @across_a_failure
// CHECK: memref.alloc
// CHECK: memref.dealloc
// CHECK: cf.assert
// CHECK: memref.alloc
// CHECK: memref.dealloc
async.func @across_a_failure(%ok: i1) -> !async.token {
  %a = memref.alloc() : !big
  func.call @step(%a, %a) : (!big, !big) -> ()
  memref.dealloc %a : !big
  cf.assert %ok, "not ok"
  %b = memref.alloc() : !big
  func.call @step(%b, %b) : (!big, !big) -> ()
  memref.dealloc %b : !big
  async.return
}

// An arena would make the result a third buffer, so two are passed along.
// CHECK-LABEL: func @chain_that_is_returned
// CHECK: %[[ODD:.*]] = memref.alloc() : memref<100001xi8>
// CHECK: %[[EVEN:.*]] = memref.alloc() : memref<100001xi8>
// CHECK: call @step(%[[EVEN]], %[[ODD]])
// CHECK: memref.dealloc %[[EVEN]]
// CHECK: return %[[ODD]]
func.func @chain_that_is_returned(%in: !big) -> !big {
  %a = memref.alloc() : !big
  call @step(%in, %a) : (!big, !big) -> ()
  %b = memref.alloc() : !big
  call @step(%a, %b) : (!big, !big) -> ()
  memref.dealloc %a : !big
  %c = memref.alloc() : !big
  call @step(%b, %c) : (!big, !big) -> ()
  memref.dealloc %b : !big
  return %c : !big
}
