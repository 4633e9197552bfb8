#include "MemRef.h"

#include <cstring>

using namespace tenure::support;

/// What `memref.copy` calls when a rank is not known.
extern "C" void memrefCopy(int64_t elementBytes, const MemRef *source,
                           const MemRef *target) {
  auto address = [&](const MemRef *memref, int64_t offset) {
    return static_cast<char *>(memref->descriptor->aligned) +
           (memref->descriptor->offset + offset) * elementBytes;
  };
  forEachElement(*source, *target, [&](int64_t from, int64_t to) {
    std::memmove(address(target, to), address(source, from), elementBytes);
  });
}
