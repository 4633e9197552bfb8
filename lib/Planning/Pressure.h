// Estimates how much heap a block uses, and when.

#ifndef TENURE_PLANNING_PRESSURE_H
#define TENURE_PLANNING_PRESSURE_H

#include "Planning/Timeline.h"

namespace tenure {

class Pressure {
public:
  explicit Pressure(const CallFacts &calls) : calls(calls) {}

  const CallFacts &getCalls() const { return calls; }

  /// The bytes of a buffer, or a guess if they are dynamic.
  Load getLoad(mlir::Value buffer) const;
  Tenant getTenant(mlir::Value buffer, const Timeline &timeline) const;
  /// Records a better guess than the type of a byte buffer gives.
  void setLoad(mlir::Value buffer, Load load) { guesses[buffer] = load; }
  void forget(mlir::Value buffer) { guesses.erase(buffer); }

  /// From the definition of `buffer` to its free, or else to its last use.
  Span getLife(mlir::Value buffer, const Timeline &timeline) const;

  /// Counts the buffers that the block makes or, in a loop, is handed, and the
  /// peaks of nested blocks and of callees. For a block of a loop, it also
  /// counts the loop's other blocks.
  Profile getProfile(const Timeline &timeline) const;

  /// The most heap that `op` uses while it runs.
  Load getPeak(mlir::Operation *op) const;

private:
  Load getPeak(mlir::Block &block) const;
  Profile getOwnProfile(const Timeline &timeline) const;

  const CallFacts &calls;
  llvm::DenseMap<mlir::Value, Load> guesses;
};

} // namespace tenure

#endif // TENURE_PLANNING_PRESSURE_H
