// The heap that each function holds, its callees included, from reading its ops
// in order. Tasks count as if they ran where they start.

#ifndef TENURE_DRIVER_COMMANDS_HEAPPROFILE_H
#define TENURE_DRIVER_COMMANDS_HEAPPROFILE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace tenure {

/// What a size is taken to be if it is known only at run time.
constexpr int64_t assumedSize = 1024;

struct HeapProfile {
  /// Live bytes after each allocation and free.
  std::vector<int64_t> steps;
  int64_t peak = 0;
  /// The peak if each buffer in an arena took memory only while it is in use.
  int64_t lowerBound = 0;
  /// Whether the figures rest on `assumedSize`.
  bool hasDynamicSizes = false;
};

/// Reads a module whose frees have been placed.
llvm::MapVector<mlir::StringAttr, HeapProfile>
profileHeap(mlir::ModuleOp module);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_HEAPPROFILE_H
