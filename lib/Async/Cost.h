// Upper bounds on how long a function runs, in simple operations.

#ifndef TENURE_ASYNC_COST_H
#define TENURE_ASYNC_COST_H

#include "Async/LinearForm.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <optional>

namespace tenure {

/// About what it costs to move a task to another core.
constexpr double tinyCost = 1000;
/// A delay that other threads hardly notice: some ten microseconds.
constexpr double shortCost = 30000;

/// A polynomial in n, which is any number that no extent exceeds.
struct Cost {
  llvm::SmallVector<double, 2> coefficients;
  /// Trip counts that depend only on arguments and captured values.
  llvm::SmallVector<LinearForm, 1> extents;

  Cost(double operations = 0) : coefficients{operations} {}
  Cost &operator+=(const Cost &other);

  /// The largest n for which the cost is within `budget`, if there is one.
  std::optional<int64_t> getLargestExtent(double budget) const;
};

/// Bounds the work that `body` does between one start of a task and the
/// next, if it can. `getCalleeCost` does the same for a call, in terms of the
/// arguments of the callee.
std::optional<Cost> estimateCost(
    mlir::Region &body, llvm::function_ref<bool(mlir::Operation &)> startsTask,
    llvm::function_ref<std::optional<Cost>(mlir::func::CallOp)> getCalleeCost);

/// Gives each async.execute that may be short a tenure.work.
void estimateTasks(mlir::ModuleOp module);

/// The blocks of `region` that can run more than once.
llvm::DenseSet<mlir::Block *> getRepeatedBlocks(mlir::Region &region);

} // namespace tenure

#endif // TENURE_ASYNC_COST_H
