// RUN: not tenure run %s -e unseen 2>&1 | FileCheck %s --check-prefix=UNSEEN
// RUN: not tenure run %s -e awaited 2>&1 | FileCheck %s --check-prefix=AWAITED
// RUN: not tenure run %s -e overfilled 2>&1 | FileCheck %s --check-prefix=OVERFILLED
// RUN: tenure run %s -e stalled 2>&1 | FileCheck %s --check-prefix=STALLED --implicit-check-not=error
// RUN: not env TENURE_NUM_THREADS=many tenure run %s -e overfilled 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: error: TENURE_NUM_THREADS must be a number

func.func private @fail() -> !async.token {
  %no = arith.constant false
  %failed = async.execute {
    // UNSEEN: 5
    // UNSEEN: failures.mlir:[[@LINE+3]]:5: error: a 100% "quoted" reason
    // UNSEEN-NEXT: note: nobody looked at this failure
    // AWAITED: failures.mlir:[[@LINE+1]]:5: error: a 100% "quoted" reason
    cf.assert %no, "a 100% \"quoted\" reason"
    async.yield
  }
  %dependent = async.execute [%failed] {
    async.yield
  }
  return %dependent : !async.token
}

func.func @unseen() {
  %ignored = call @fail() : () -> !async.token
  %five = arith.constant 5 : i32
  vector.print %five : i32
  return
}

func.func @awaited() {
  %token = call @fail() : () -> !async.token
  // AWAITED: failures.mlir:[[@LINE+1]]:3: error: awaited a task that failed
  async.await %token : !async.token
  return
}

func.func private @sched_yield() -> i32

func.func @overfilled() {
  %c1 = arith.constant 1 : index
  %group = async.create_group %c1 : !async.group
  %token = async.execute {
    %r = func.call @sched_yield() : () -> i32
    async.yield
  }
  %first = async.add_to_group %token, %group : !async.token
  // OVERFILLED: failures.mlir:[[@LINE+1]]:13: error: too many members were added to a group of size 1
  %second = async.add_to_group %token, %group : !async.token
  return
}

// A thread that the runtime knows nothing of completes the token, late.
func.func private @pthread_create(!llvm.ptr, !llvm.ptr, (!async.token) -> (), !async.token) -> i32
func.func private @tenureReportStalls(i64)
func.func private @usleep(i32) -> i32

func.func private @complete_late(%token: !async.token) {
  %delay = arith.constant 500000 : i32
  %r = call @usleep(%delay) : (i32) -> i32
  async.runtime.set_available %token : !async.token
  return
}

func.func @stalled() {
  %patience = arith.constant 20 : i64
  call @tenureReportStalls(%patience) : (i64) -> ()
  %c1 = arith.constant 1 : index
  %late = async.runtime.create : !async.token
  %group = async.create_group %c1 : !async.group
  %rank = async.add_to_group %late, %group : !async.token
  %thread = llvm.alloca %patience x i8 {alignment = 8} : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %start = func.constant @complete_late : (!async.token) -> ()
  %r = call @pthread_create(%thread, %null, %start, %late)
      : (!llvm.ptr, !llvm.ptr, (!async.token) -> (), !async.token) -> i32
  // STALLED: failures.mlir:[[@LINE+1]]:3: warning: no task can run; still waiting for a group of 1 (1 added, 0 ready)
  async.await_all %group
  %id = llvm.load %thread : !llvm.ptr -> i64
  %joined = call @pthread_join(%id, %null) : (i64, !llvm.ptr) -> i32
  // STALLED: 20
  vector.print %patience : i64
  return
}
func.func private @pthread_join(i64, !llvm.ptr) -> i32
