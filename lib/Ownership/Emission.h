// Applies the plan of one function.

#ifndef TENURE_OWNERSHIP_EMISSION_H
#define TENURE_OWNERSHIP_EMISSION_H

#include "Ownership/Buffers.h"
#include "Ownership/Widening.h"

namespace tenure {

/// What the two steps share. Holds come before flags in every list of values,
/// so their step runs first.
struct Emission {
  const Program &program;
  const Sharing &sharing;
  const Allocators &allocators;
  const FunctionPlan &plan;
  Widener &widener;
  BufferBuilder &builder;
  /// A second run could not tell from the code that all is freed.
  bool needsMark = false;
  bool hasFailed = false;

  /// The holds that calls return with their results.
  llvm::DenseMap<mlir::Value, mlir::Value> callHolds{};
  /// By root and allocator, the flags of the roots that need them.
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, Condition> flags{};
  /// By call and parameter, whether the callee has freed the argument.
  llvm::DenseMap<std::pair<mlir::Operation *, unsigned>, mlir::Value>
      freedFlags{};

  Regime ofRoot(RootId id) const { return sharing.ofRoot(plan.function, id); }
  Regime ofLane(unsigned lane) const {
    return sharing.ofLane(plan.function, lane);
  }
  const Convention &getOwnConvention() const {
    return sharing.getConvention(*plan.function.callee);
  }
  const Convention &getConvention(mlir::Operation *call) const {
    return sharing.getConvention(*program.getCallee(call));
  }

  /// Gives each call the extra results of its convention.
  void widenCalls();

  /// Makes `transfer` pass a copy in `lane` unless the buffer is owned.
  void giveAway(const Transfer &transfer, unsigned lane, Condition isOwned);
};

/// Gives counted buffers their holds, which --tenure-refcount will count.
void emitHolds(Emission &emission);

/// Gives planned buffers their flags and frees.
void emitFrees(Emission &emission);

} // namespace tenure

#endif // TENURE_OWNERSHIP_EMISSION_H
