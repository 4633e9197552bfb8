// Whether a stretch of code leaves a buffer alone.

#ifndef TENURE_PLANNING_INTERFERENCE_H
#define TENURE_PLANNING_INTERFERENCE_H

#include "Analysis/Overlap.h"
#include "mlir/IR/Operation.h"

namespace tenure {

/// All questions to one object share a budget, in proportion to the size of the
/// block. Past it the answer is always "may", so time stays linear.
class Interference {
public:
  explicit Interference(mlir::Block &block);

  /// Whether an op from `first` to `last` may change or free `buffer`.
  bool mayChange(mlir::Operation *first, mlir::Operation *last,
                 mlir::Value buffer);

  /// Whether an op from `first` to `last` may use `buffer` in any way, or may
  /// fail and so let it be seen. Accesses through `buffer` itself in `last` do
  /// not count, nor do those through a buffer that `excuse` accepts.
  bool mayTouch(mlir::Operation *first, mlir::Operation *last,
                mlir::Value buffer,
                llvm::function_ref<bool(mlir::Value)> excuse = {});

private:
  bool mayInterfere(mlir::Operation *first, mlir::Operation *last,
                    mlir::Value buffer, bool readsCount,
                    llvm::function_ref<bool(mlir::Value)> excuse = {});

  int64_t budget = 1 << 12;
};

} // namespace tenure

#endif // TENURE_PLANNING_INTERFERENCE_H
