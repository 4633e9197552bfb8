#include "tasks.h"

static u64 fib(u64 n) {
  if (n < 2)
    return n;
  u64 a;
  Group group;
  group.run([&a, n] { a = fib(n - 1); });
  u64 b = fib(n - 2);
  group.wait();
  return a + b;
}

u64 program() { return fib(30); }
