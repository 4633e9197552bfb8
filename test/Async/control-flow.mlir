// Awaits and assertions in each kind of region.
// RUN: %run_checked %s %t

!value = !async.value<index>
func.func private @sched_yield() -> i32

func.func private @later(%x: index) -> !value {
  %done, %value = async.execute -> !value {
    %r = func.call @sched_yield() : () -> i32
    async.yield %x : index
  }
  return %value : !value
}

async.func private @affine(%n: index) -> !value {
  %c0 = arith.constant 0 : index
  %sum = affine.for %i = 0 to 6 iter_args(%s = %c0) -> index {
    %term = affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%i) -> index {
      %future = func.call @later(%i) : (index) -> !value
      %x = async.await %future : !value
      affine.yield %x : index
    } else {
      affine.yield %n : index
    }
    %next = arith.addi %s, %term : index
    affine.yield %next : index
  }
  %more = affine.parallel (%i, %j) = (0, 0) to (2, 3) reduce ("addi") -> i64 {
    %future = func.call @later(%j) : (index) -> !value
    %x = async.await %future : !value
    %wide = arith.index_cast %x : index to i64
    affine.yield %wide : i64
  }
  %narrow = arith.index_cast %more : i64 to index
  %total = arith.addi %sum, %narrow : index
  return %total : index
}

// The loop carries a handle, and awaits in both of its regions.
async.func private @while(%n: index) -> !value {
  %c1 = arith.constant 1 : index
  %first = func.call @later(%c1) : (index) -> !value
  %last = scf.while (%future = %first) : (!value) -> !value {
    %x = async.await %future : !value
    %more = arith.cmpi ult, %x, %n : index
    scf.condition(%more) %future : !value
  } do {
  ^body(%future: !value):
    %x = async.await %future : !value
    %double = arith.addi %x, %x : index
    %next = func.call @later(%double) : (index) -> !value
    scf.yield %next : !value
  }
  %result = async.await %last : !value
  return %result : index
}

func.func private @others(%n: index) -> !value {
  %done, %value = async.execute -> !value {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %cells = memref.alloca() : memref<4xindex>
    scf.forall (%i) in (4) {
      %future = func.call @later(%i) : (index) -> !value
      %x = scf.index_switch %i -> index
      case 2 {
        %y = async.await %future : !value
        scf.yield %y : index
      }
      default {
        scf.yield %n : index
      }
      memref.store %x, %cells[%i] : memref<4xindex>
    }
    %c4 = arith.constant 4 : index
    %sum = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c0) -> index {
      %x = memref.alloca_scope -> index {
        %cell = memref.load %cells[%i] : memref<4xindex>
        %y = scf.execute_region -> index {
          %future = func.call @later(%cell) : (index) -> !value
          cf.br ^wait
        ^wait:
          %z = async.await %future : !value
          scf.yield %z : index
        }
        memref.alloca_scope.return %y : index
      }
      scf.reduce(%x : index) {
      ^add(%a: index, %b: index):
        %c = arith.addi %a, %b : index
        scf.reduce.return %c : index
      }
    }
    async.yield %sum : index
  }
  return %value : !value
}

func.func private @linalg(%limit: index) -> !async.token {
  %done = async.execute {
    %cells = memref.alloca() : memref<4xindex>
    linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
        outs(%cells : memref<4xindex>) {
    ^cell(%old: index):
      %i = linalg.index 0 : index
      %fine = arith.cmpi ult, %i, %limit : index
      cf.assert %fine, "in range"
      linalg.yield %i : index
    }
    async.yield
  }
  return %done : !async.token
}

func.func private @show(%future: !value) {
  %x = async.await %future : !value
  vector.print %x : index
  return
}

func.func @main() {
  %n = arith.constant 100 : index
  %affine = async.call @affine(%n) : (index) -> !value
  // CHECK: 318
  call @show(%affine) : (!value) -> ()
  %while = async.call @while(%n) : (index) -> !value
  // CHECK: 128
  call @show(%while) : (!value) -> ()
  %others = call @others(%n) : (index) -> !value
  %show = func.constant @show : (!value) -> ()
  // CHECK: 302
  func.call_indirect %show(%others) : (!value) -> ()

  %c2 = arith.constant 2 : index
  %checked = call @linalg(%c2) : (index) -> !async.token
  async.runtime.await %checked : !async.token
  %failed = async.runtime.is_error %checked : !async.token
  // CHECK: 1
  vector.print %failed : i1
  return
}
