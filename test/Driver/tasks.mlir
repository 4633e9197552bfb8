// Tensors in tasks, groups under CSE, and an entry that is itself a task.
// RUN: env TENURE_NUM_THREADS=2 tenure run %s | FileCheck %s
// RUN: tenure build %s --cpu x86-64-v3 -o %t
// RUN: valgrind -q --leak-check=full --error-exitcode=1 %t | FileCheck %s

async.func private @doubled(%x: tensor<?xi32>) -> !async.value<tensor<?xi32>> {
  %y = arith.addi %x, %x : tensor<?xi32>
  return %y : tensor<?xi32>
}

async.func @main() -> !async.token {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %eight = arith.constant 8 : i32
  %x = tensor.splat %three[%c1] : tensor<?xi32>

  // The task reads %x only after its creator has made a changed version.
  %gate = async.runtime.create : !async.token
  %done, %read = async.execute [%gate] -> !async.value<tensor<?xi32>> {
    async.yield %x : tensor<?xi32>
  }
  %changed = tensor.insert %eight into %x[%c0] : tensor<?xi32>
  %twice = async.call @doubled(%changed) : (tensor<?xi32>) -> !async.value<tensor<?xi32>>
  async.runtime.set_available %gate : !async.token

  %first = async.create_group %c1 : !async.group
  %second = async.create_group %c1 : !async.group
  %0 = async.add_to_group %done, %first : !async.token
  %1 = async.add_to_group %done, %second : !async.token
  async.await_all %first
  async.await_all %second

  // CHECK: 3
  %old = async.await %read : !async.value<tensor<?xi32>>
  %a = tensor.extract %old[%c0] : tensor<?xi32>
  vector.print %a : i32
  // CHECK-NEXT: 16
  %new = async.await %twice : !async.value<tensor<?xi32>>
  %b = tensor.extract %new[%c0] : tensor<?xi32>
  vector.print %b : i32
  return
}
