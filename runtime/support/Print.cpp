// The functions behind `vector.print`.

#include "MemRef.h"

#include <cinttypes>
#include <cstdio>

using namespace tenure::support;

extern "C" {
void printI64(int64_t value) { std::printf("%" PRId64, value); }
void printU64(uint64_t value) { std::printf("%" PRIu64, value); }
void printF64(double value) { std::printf("%g", value); }
void printF32(float value) { printF64(value); }
void printF16(uint16_t bits) { printF64(double(Half{bits})); }
void printBF16(uint16_t bits) { printF64(double(BrainFloat{bits})); }
void printString(const char *text) { std::fputs(text, stdout); }
void printOpen() { printString("( "); }
void printClose() { printString(" )"); }
void printComma() { printString(", "); }
void printNewline() { std::putchar('\n'); }
void printFlops(double flops) {
  std::fprintf(stderr, "%f GFLOPS\n", flops / 1e9);
}
}
