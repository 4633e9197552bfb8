// RUN: not tenure run %s -e overflow -O0 --sanitize=address 2>&1 | FileCheck %s --check-prefix=ADDRESS
// RUN: env TENURE_NUM_THREADS=2 not tenure run %s -e race -O0 --sanitize=thread 2>&1 | FileCheck %s --check-prefix=THREAD
// RUN: env TENURE_NUM_THREADS=2 tenure run %s -e ordered -O0 --sanitize=thread | FileCheck %s
// RUN: tenure run %s -e ordered --sanitize=address | FileCheck %s

func.func private @usleep(i32) -> i32

// ADDRESS: AddressSanitizer: heap-buffer-overflow
func.func @overflow() {
  %c4 = arith.constant 4 : index
  %buffer = memref.alloc(%c4) : memref<?xindex>
  // ADDRESS: sanitize.mlir:[[@LINE+1]]
  memref.store %c4, %buffer[%c4] : memref<?xindex>
  return
}

func.func private @increment_slowly(%counter: memref<i32>) {
  %pause = arith.constant 200000 : i32
  %one = arith.constant 1 : i32
  %old = memref.load %counter[] : memref<i32>
  %0 = call @usleep(%pause) : (i32) -> i32
  %new = arith.addi %old, %one : i32
  memref.store %new, %counter[] : memref<i32>
  return
}

memref.global "private" @counter : memref<i32> = dense<0>

// THREAD: ThreadSanitizer: data race
func.func @race() {
  %counter = memref.get_global @counter : memref<i32>
  %task = async.execute {
    func.call @increment_slowly(%counter) : (memref<i32>) -> ()
    async.yield
  }
  call @increment_slowly(%counter) : (memref<i32>) -> ()
  async.await %task : !async.token
  return
}

// CHECK: 2
func.func @ordered() {
  %counter = memref.get_global @counter : memref<i32>
  %task = async.execute {
    func.call @increment_slowly(%counter) : (memref<i32>) -> ()
    async.yield
  }
  %pause = arith.constant 50000 : i32
  %0 = call @usleep(%pause) : (i32) -> i32
  async.await %task : !async.token
  call @increment_slowly(%counter) : (memref<i32>) -> ()
  %count = memref.load %counter[] : memref<i32>
  vector.print %count : i32
  return
}
