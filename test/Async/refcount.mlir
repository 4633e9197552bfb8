// RUN: tenure-opt %s --tenure-refcount -o %t && FileCheck %s --implicit-check-not=_ref < %t
// RUN: tenure-opt %t --tenure-refcount | diff - %t
// RUN: tenure-opt %s --tenure-refcount=mode=policy | diff - %t

!token = !async.token
func.func private @make() -> !token
func.func private @take(!token, !token)

// CHECK-LABEL: @unused(
// CHECK-NEXT:    drop_ref %arg0
// CHECK-NEXT:    %[[MADE:.*]] = call @make
// CHECK-NEXT:    drop_ref %[[MADE]]
func.func @unused(%t: !token) {
  %made = call @make() : () -> !token
  return
}

// Each operand of a call takes a reference; the last takes the value's own.
// CHECK-LABEL: @calls(
// CHECK-NEXT:    add_ref %arg0 {count = 2
// CHECK-NEXT:    call @take
// CHECK-NEXT:    add_ref %arg0 {count = 1
// CHECK-NEXT:    call @take
func.func @calls(%t: !token) {
  call @take(%t, %t) : (!token, !token) -> ()
  call @take(%t, %t) : (!token, !token) -> ()
  return
}

// The edge that skips the use is split.
// CHECK-LABEL: @diverges(
// CHECK-NEXT:    cf.cond_br %arg1, ^{{.*}}, ^[[EDGE:.*]]
// CHECK:         async.runtime.await
// CHECK-NEXT:    drop_ref %arg0
// CHECK:       ^[[EDGE]]:
// CHECK-NEXT:    drop_ref %arg0
func.func @diverges(%t: !token, %c: i1) {
  cf.cond_br %c, ^use, ^join
^use:
  async.runtime.await %t : !token
  cf.br ^join
^join:
  return
}

// A value that is passed on and stays live gains a reference before the unused
// argument loses one.
// CHECK-LABEL: @block_arguments(
// CHECK:       ^bb1(%[[ARGUMENT:.*]]: !async.token):
// CHECK-NEXT:    add_ref %arg0
// CHECK-NEXT:    drop_ref %[[ARGUMENT]]
// CHECK-NEXT:    return %arg0
// CHECK:       ^bb2(%[[MOVED:.*]]: !async.token):
// CHECK-NEXT:    return %[[MOVED]]
func.func @block_arguments(%t: !token, %c: i1) -> !token {
  cf.cond_br %c, ^keep(%t : !token), ^move(%t : !token)
^keep(%unused: !token):
  return %t : !token
^move(%moved: !token):
  return %moved : !token
}

// CHECK-LABEL: @loop(
// CHECK:         scf.for {{.*}} iter_args(%[[CARRIED:.*]] = %arg0)
// CHECK-NEXT:      drop_ref %[[CARRIED]]
// CHECK-NEXT:      async.runtime.await %arg1
// CHECK-NEXT:      add_ref %arg1
// CHECK-NEXT:      scf.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    drop_ref %arg1
func.func @loop(%first: !token, %outer: !token, %n: index) -> !token {
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %first) -> !token {
    async.runtime.await %outer : !token
    scf.yield %outer : !token
  }
  return %last : !token
}

// CHECK-LABEL: @select(
// CHECK-NEXT:    %[[CHOSEN:.*]] = arith.select
// CHECK-NEXT:    tenure.add_ref %[[CHOSEN]]
// CHECK-NEXT:    tenure.drop_ref %arg1
// CHECK-NEXT:    tenure.drop_ref %arg0
func.func @select(%a: !tenure.hold, %b: !tenure.hold, %c: i1) -> !tenure.hold {
  %chosen = arith.select %c, %a, %b : !tenure.hold
  return %chosen : !tenure.hold
}

// CHECK-LABEL: @cancelling_pair(
// CHECK-NEXT:    async.runtime.await
// CHECK-NEXT:    drop_ref %arg0 {count = 1
// CHECK-NEXT:    return
func.func @cancelling_pair(%t: !token) {
  async.runtime.add_ref %t {count = 2 : i64} : !token
  async.runtime.await %t : !token
  async.runtime.drop_ref %t {count = 1 : i64} : !token
  async.runtime.drop_ref %t {count = 1 : i64} : !token
  return
}

// CHECK-LABEL: @dropped_by_hand(
// CHECK-NEXT:    drop_ref %arg0
// CHECK-NEXT:    return
func.func @dropped_by_hand(%t: !token) {
  async.runtime.drop_ref %t {count = 1 : i64} : !token
  return
}

// What is live across an await is dropped if the task is destroyed or fails.
// CHECK-LABEL: @unwinds(
// CHECK:         async.coro.suspend %{{.*}}, ^{{.*}}, ^{{.*}}, ^[[DESTROYED:.*]]
// CHECK:         is_error %arg0
// CHECK-NEXT:    drop_ref %arg0
// CHECK-NEXT:    cf.cond_br
// CHECK:         tenure.keep %arg1
// CHECK-NEXT:    drop_ref %arg1
// CHECK:         drop_ref %arg1
// CHECK-NEXT:    set_error
// CHECK:       ^[[DESTROYED]]:
// CHECK-NEXT:    drop_ref %arg1
// CHECK-NEXT:    drop_ref %arg0
// CHECK-NEXT:    set_error
async.func @unwinds(%t: !token, %hold: !tenure.hold) -> !token {
  async.await %t : !token
  tenure.keep %hold
  return
}
