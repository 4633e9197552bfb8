#ifndef TENURE_DRIVER_COMMANDS_SAMPLESIZES_H
#define TENURE_DRIVER_COMMANDS_SAMPLESIZES_H

#include "mlir/IR/Operation.h"

namespace tenure {

/// Follows the arithmetic that leads to the sizes of buffers, in a run where
/// each unknown integer is `unknown`, loops are in their first trip, and no two
/// buffers overlap.
class SampleSizes {
public:
  explicit SampleSizes(int64_t unknown) : unknown(unknown) {}

  /// Call it for each op, after those that define its operands.
  void evaluate(mlir::Operation *op);

  /// Saturates far above any real buffer.
  int64_t getBytes(mlir::Value buffer) const;

private:
  int64_t get(mlir::OpFoldResult integer) const;
  llvm::SmallVector<int64_t> getShape(mlir::Value buffer) const;
  void fold(mlir::Operation *op);

  int64_t unknown;
  llvm::DenseMap<mlir::Value, int64_t> integers, addresses;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<int64_t>> shapes;
};

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_SAMPLESIZES_H
