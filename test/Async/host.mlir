// A C host loads this as a library, cancels a task, and unloads it, twice.
// RUN: tenure build %s -o %t.so --cpu x86-64-v3
// RUN: %cc -gdwarf-4 -I%root/include %S/Inputs/host.c -rdynamic -o %t
// RUN: %t %t.so | FileCheck %s
// RUN: valgrind -q --fair-sched=yes --leak-check=full --error-exitcode=97 %t %t.so | FileCheck %s

// CHECK-COUNT-2: result 12, then cancelled 1, live objects 0, threads after dlclose 1

// The first task holds a buffer and a pending child while it waits for %gate.
func.func @start(%gate: !async.token, %x: i32) -> !async.value<i32> {
  %done, %first = async.execute -> !async.value<i32> {
    %buffer = memref.alloc() : memref<i32>
    memref.store %x, %buffer[] : memref<i32>
    %child, %loaded = async.execute [%gate] -> !async.value<i32> {
      %y = memref.load %buffer[] : memref<i32>
      async.yield %y : i32
    }
    func.call @reached() : () -> ()
    %a = async.await %loaded : !async.value<i32>
    %b = memref.load %buffer[] : memref<i32>
    %sum = arith.addi %a, %b : i32
    async.yield %sum : i32
  }
  return %first : !async.value<i32>
}

func.func private @reached()
