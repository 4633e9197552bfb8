// Small pieces of IR that deal with buffers and with conditions on them.

#ifndef TENURE_OWNERSHIP_BUFFERS_H
#define TENURE_OWNERSHIP_BUFFERS_H

#include "mlir/IR/Builders.h"

#include <concepts>

namespace tenure {

/// An i1 that stays a C++ constant for as long as it can.
struct Condition {
  Condition() = default;
  Condition(std::same_as<bool> auto constant) : constant(constant) {}
  explicit Condition(mlir::Value value) : value(value) {}

  bool is(bool expected) const { return !value && constant == expected; }

  mlir::Value value;
  bool constant = false;
};

class BufferBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// `viewsShift` says that two views of one allocation may have different
  /// aligned pointers, as after memref.view.
  BufferBuilder(mlir::Location location, bool viewsShift)
      : ImplicitLocOpBuilder(location, location.getContext()),
        viewsShift(viewsShift) {}

  /// Goes before `op`, and takes its location.
  void moveBefore(mlir::Operation *op);
  void moveAfter(mlir::Operation *op);
  void moveAfter(mlir::Value value);

  mlir::Value materialize(Condition condition);
  Condition both(Condition a, Condition b);
  Condition either(Condition a, Condition b);
  Condition negate(Condition condition);
  Condition choose(mlir::Value which, Condition first, Condition second);

  /// Runs what `build` makes only if `condition` holds.
  void when(Condition condition, llvm::function_ref<void()> build);
  /// Runs what one of the two makes, and gives its value, of type `type`.
  mlir::Value pick(Condition condition, mlir::Type type,
                   llvm::function_ref<mlir::Value()> buildThen,
                   llvm::function_ref<mlir::Value()> buildElse);

  Condition isSameAllocation(mlir::Value a, mlir::Value b);

  /// The buffer that the view `buffer` was made from.
  mlir::Value getBase(mlir::Value buffer);

  /// `buffer` if it is ours to give, or else a copy of the same type. Null,
  /// after an error, if no buffer of that type can be allocated.
  mlir::Value giveAway(mlir::Value buffer, Condition isOwned);

private:
  mlir::Value getAddress(mlir::Value buffer, bool allocated);
  mlir::Value copy(mlir::Value buffer);
  mlir::Value allocateStridedLike(mlir::Value buffer);

  bool viewsShift;
};

} // namespace tenure

#endif // TENURE_OWNERSHIP_BUFFERS_H
