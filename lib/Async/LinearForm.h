// Sizes and trip counts as linear expressions.

#ifndef TENURE_ASYNC_LINEARFORM_H
#define TENURE_ASYNC_LINEARFORM_H

#include "mlir/IR/Builders.h"

#include <optional>

namespace tenure {

/// A sum of integers and of sizes of buffers, each with a constant factor.
struct LinearForm {
  struct Term {
    /// An integer or a memref, or an async value that holds one.
    mlir::Value value;
    /// For a memref, the dimension.
    std::optional<unsigned> dimension;
    int64_t factor;
    bool operator==(const Term &) const = default;
  };
  int64_t constant = 0;
  llvm::SmallVector<Term, 2> terms;

  static LinearForm of(mlir::Value integer);
  static LinearForm ofSize(mlir::Value buffer, unsigned dimension);
  LinearForm &add(const LinearForm &other, int64_t factor = 1);
  /// Computes the sum as an index, with `map` applied to each term's value.
  mlir::Value evaluate(mlir::ImplicitLocOpBuilder &builder,
                       llvm::function_ref<mlir::Value(mlir::Value)> map) const;
  bool operator==(const LinearForm &) const = default;
};

/// For a counted loop: the distance between its bounds, and its step or else 0.
std::optional<std::pair<LinearForm, int64_t>> getSpan(mlir::Operation *loop);

/// How often the body of `loop` runs, exactly, unless that is negative. Null
/// for other ops, and if it is no linear form.
std::optional<LinearForm> getTripCount(mlir::Operation *loop);

} // namespace tenure

#endif // TENURE_ASYNC_LINEARFORM_H
