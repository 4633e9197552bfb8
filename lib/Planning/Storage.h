// The edits that give a buffer other memory.

#ifndef TENURE_PLANNING_STORAGE_H
#define TENURE_PLANNING_STORAGE_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tenure {

/// Raises the alignment of `heir` to that of `alloc`.
void inheritAlignment(mlir::memref::AllocOp alloc, mlir::memref::AllocOp heir);

/// Replaces `alloc` by `heir`, which has the same shape.
void takeOver(mlir::memref::AllocOp alloc, mlir::memref::AllocOp heir);

/// Allocates an aligned buffer of `bytes` bytes, static if that is a constant.
mlir::memref::AllocOp allocateBytes(mlir::OpBuilder &builder,
                                    mlir::Location location, mlir::Value bytes);

/// Replaces `alloc` by a view of the byte buffer `storage`.
void replaceByView(mlir::memref::AllocOp alloc, mlir::Value storage,
                   mlir::Value offset);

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

#endif // TENURE_PLANNING_STORAGE_H
