// A failure reaches a dependent task, whose body never runs, and the group that holds it.
// RUN: %run_checked %s %t
// CHECK: 1
// CHECK: 1
// CHECK: 4

func.func @main() {
  %c1 = arith.constant 1 : index
  %k4 = arith.constant 4 : i32
  %k99 = arith.constant 99 : i32
  %no = arith.constant false
  %mark = memref.alloca() : memref<i32>
  memref.store %k4, %mark[] : memref<i32>
  %broken = async.execute {
    cf.assert %no, "always fails"
    async.yield
  }
  %after = async.execute [%broken] {
    memref.store %k99, %mark[] : memref<i32>
    async.yield
  }
  %group = async.create_group %c1 : !async.group
  %rank = async.add_to_group %after, %group : !async.token
  async.runtime.await %group : !async.group
  %e0 = async.runtime.is_error %after : !async.token
  vector.print %e0 : i1
  %e1 = async.runtime.is_error %group : !async.group
  vector.print %e1 : i1
  %v = memref.load %mark[] : memref<i32>
  vector.print %v : i32
  return
}
