// What one op does to memory. Every analysis starts from these facts.

#ifndef TENURE_ANALYSIS_EFFECTS_H
#define TENURE_ANALYSIS_EFFECTS_H

#include "Analysis/Types.h"

#include "mlir/IR/Operation.h"

namespace tenure {

/// The runtime function that threaded loops ask for the number of workers.
constexpr llvm::StringLiteral workerCountName = "tenureWorkerCount";

enum class EffectKind { Read, Write, Allocate, Free };

struct BufferEffect {
  EffectKind kind;
  /// A memref operand or result of the op, which may be a view.
  mlir::Value buffer;
};

struct OpEffects {
  llvm::SmallVector<BufferEffect, 2> onBuffers;
  /// The op touches state that is not a buffer, as printing does. Such ops keep
  /// their order.
  bool observable = false;
  /// The op may also read, write or free whatever it can reach. Implies
  /// `observable`.
  bool unknown = false;

  bool isNone() const { return onBuffers.empty() && !observable; }
};

/// The effects of `op` itself, without those of the ops in its regions. Async
/// ops are unknown, and so are calls of anything but `workerCountName`.
OpEffects getOwnEffects(mlir::Operation *op);

} // namespace tenure

#endif // TENURE_ANALYSIS_EFFECTS_H
