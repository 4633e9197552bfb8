/* A C program that uses the runtime alone. */

#include <stdio.h>
#include <tenure/Runtime.h>

int main(void) {
  printf("%ld workers\n", (long)tenureWorkerCount());
  return tenureFinish();
}
