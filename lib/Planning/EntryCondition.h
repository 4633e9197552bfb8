#ifndef TENURE_PLANNING_ENTRYCONDITION_H
#define TENURE_PLANNING_ENTRYCONDITION_H

#include "mlir/IR/Builders.h"

namespace tenure {

/// The condition under which a block of a loop or a branch runs at all.
class EntryCondition {
public:
  explicit EntryCondition(mlir::Block &block);

  bool isAlways() const { return kind == Kind::Always; }
  bool isKnown() const { return kind != Kind::Unknown; }

  /// Emits the condition, once, just before the parent of the block.
  mlir::Value get();

  /// `size` if the block runs, and otherwise 0, so that memory which is
  /// allocated ahead of the block costs nothing unless it is needed.
  mlir::Value guard(mlir::OpBuilder &builder, mlir::Value size);

private:
  enum class Kind { Always, Computed, Unknown };

  mlir::Block &block;
  Kind kind = Kind::Unknown;
  mlir::Value condition;
};

} // namespace tenure

#endif // TENURE_PLANNING_ENTRYCONDITION_H
