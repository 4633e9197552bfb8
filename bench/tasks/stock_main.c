/* What a program lowered by MLIR's own passes needs besides a runtime. */
#include <stdio.h>

void programMain(void);

void printI64(long long value) { printf("%lld", value); }
void printNewline(void) { puts(""); }

int main(void) { programMain(); }
