// What a coroutine keeps on its stack survives its suspensions.
// RUN: %run_checked %s %t

func.func private @sched_yield() -> i32

func.func private @pause() -> !async.token {
  %done = async.execute {
    %r = func.call @sched_yield() : () -> i32
    async.yield
  }
  return %done : !async.token
}

func.func private @stack_buffers(%n: index, %x: i32) -> !async.value<i32> {
  %done, %value = async.execute -> !async.value<i32> {
    %c0 = arith.constant 0 : index
    %c127 = arith.constant 127 : index
    %dynamic = memref.alloca(%n) : memref<?xi32>
    %aligned = memref.alloca() {alignment = 128} : memref<1000xi32>
    memref.store %x, %dynamic[%c0] : memref<?xi32>
    memref.store %x, %aligned[%c127] : memref<1000xi32>
    %pause = func.call @pause() : () -> !async.token
    async.await %pause : !async.token
    %address = memref.extract_aligned_pointer_as_index %aligned : memref<1000xi32> -> index
    %low = arith.andi %address, %c127 : index
    %a = memref.load %dynamic[%low] : memref<?xi32>
    %b = memref.load %aligned[%c127] : memref<1000xi32>
    %sum = arith.addi %a, %b : i32
    async.yield %sum : i32
  }
  return %value : !async.value<i32>
}

// Each trip makes a buffer of its own, and the next trip still reads it.
func.func private @buffer_per_trip(%x: i32) -> !async.value<i32> {
  %done, %value = async.execute -> !async.value<i32> {
    %last = scf.execute_region -> i32 {
      %k100 = arith.constant 100 : i32
      %first = memref.alloca() : memref<i32>
      memref.store %x, %first[] : memref<i32>
      cf.br ^trip(%first : memref<i32>)
    ^trip(%previous: memref<i32>):
      %current = memref.alloca() : memref<i32>
      memref.store %x, %current[] : memref<i32>
      %pause = func.call @pause() : () -> !async.token
      async.await %pause : !async.token
      %old = memref.load %previous[] : memref<i32>
      %new = arith.addi %old, %old : i32
      memref.store %new, %current[] : memref<i32>
      %more = arith.cmpi slt, %new, %k100 : i32
      cf.cond_br %more, ^trip(%current : memref<i32>), ^done
    ^done:
      scf.yield %new : i32
    }
    async.yield %last : i32
  }
  return %value : !async.value<i32>
}

// The task fails while its child has yet to write to its stack.
func.func private @fails_while_lending(%gate: !async.token, %fine: i1) -> !async.token {
  %done = async.execute {
    %cell = memref.alloca() : memref<i1>
    %child = async.execute [%gate] {
      memref.store %fine, %cell[] : memref<i1>
      %r = func.call @sched_yield() : () -> i32
      async.yield
    }
    cf.assert %fine, "lending"
    async.await %child : !async.token
    async.yield
  }
  return %done : !async.token
}

memref.global "private" @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func private @unranked() -> memref<*xi32> {
  %table = memref.get_global @table : memref<2x3xi32>
  %any = memref.cast %table : memref<2x3xi32> to memref<*xi32>
  return %any : memref<*xi32>
}

// The task's descriptors outlive the stacks on which they were made.
func.func private @forward(%gate: !async.token) -> (!async.value<memref<*xi32>>, !async.value<memref<*xi32>>) {
  %captured = call @unranked() : () -> memref<*xi32>
  %done, %values:2 = async.execute [%gate] -> (!async.value<memref<*xi32>>, !async.value<memref<*xi32>>) {
    %returned = func.call @unranked() : () -> memref<*xi32>
    %pause = func.call @pause() : () -> !async.token
    async.await %pause : !async.token
    async.yield %captured, %returned : memref<*xi32>, memref<*xi32>
  }
  return %values#0, %values#1 : !async.value<memref<*xi32>>, !async.value<memref<*xi32>>
}

func.func private @show_last(%future: !async.value<memref<*xi32>>) {
  %any = async.await %future : !async.value<memref<*xi32>>
  %table = memref.cast %any : memref<*xi32> to memref<?x?xi32>
  %x = affine.load %table[1, 2] : memref<?x?xi32>
  vector.print %x : i32
  return
}

func.func @main() {
  %n = arith.constant 50 : index
  %x = arith.constant 7 : i32
  %no = arith.constant false
  %a = call @stack_buffers(%n, %x) : (index, i32) -> !async.value<i32>
  %sum = async.await %a : !async.value<i32>
  // CHECK: 14
  vector.print %sum : i32
  %b = call @buffer_per_trip(%x) : (i32) -> !async.value<i32>
  %doubled = async.await %b : !async.value<i32>
  // CHECK: 112
  vector.print %doubled : i32

  %gate = async.runtime.create : !async.token
  %lender = call @fails_while_lending(%gate, %no) : (!async.token, i1) -> !async.token
  %captured, %returned = call @forward(%gate)
      : (!async.token) -> (!async.value<memref<*xi32>>, !async.value<memref<*xi32>>)
  async.runtime.await %lender : !async.token
  %failed = async.runtime.is_error %lender : !async.token
  // CHECK: 1
  vector.print %failed : i1
  async.runtime.set_available %gate : !async.token
  // CHECK: 6
  call @show_last(%captured) : (!async.value<memref<*xi32>>) -> ()
  // CHECK: 6
  call @show_last(%returned) : (!async.value<memref<*xi32>>) -> ()
  return
}
