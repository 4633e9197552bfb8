// Code in memory allocates from the same library as the rest of the process.
// RUN: echo '#include <string.h>' > %t.c
// RUN: echo 'void *__libc_malloc(size_t); void *malloc(size_t n) { return memset(__libc_malloc(n), 7, n); }' >> %t.c
// RUN: %cc -shared -fPIC -fno-builtin %t.c -o %t.so
// RUN: env LD_PRELOAD=%t.so tenure run %s -O0 | FileCheck %s
// UNSUPPORTED: sanitized

// CHECK: 7
func.func @main() {
  %last = arith.constant 99 : index
  %fresh = memref.alloc() : memref<100xi8>
  %byte = memref.load %fresh[%last] : memref<100xi8>
  vector.print %byte : i8
  return
}
