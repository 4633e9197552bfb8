// The steps of memory planning, in the order in which they run.

#ifndef TENURE_PLANNING_STEPS_H
#define TENURE_PLANNING_STEPS_H

#include "Planning/Pressure.h"

namespace tenure {

/// Erases the buffers whose contents never matter, and the code that fills
/// them.
void eraseDeadBuffers(mlir::FunctionOpInterface function,
                      const CallFacts &calls);

/// Makes each allocation in `block` come just before its first use, inside the
/// one branch that uses it if there is one, and its free just after its last.
void shortenLives(mlir::Block &block, const CallFacts &calls);

/// Lets a result overwrite an operand that dies where the result is born.
void overwriteDyingOperands(mlir::Block &block, const CallFacts &calls);

/// Replaces a temporary by the output that it ends up in, or by the buffer that
/// it is an unchanged copy of.
void forwardTemporaries(mlir::Block &block, const CallFacts &calls);

/// Replaces each buffer that `loop` carries and renews on every trip by one
/// that is updated in place. May replace `loop` itself. Before the last try it
/// takes only buffers that one op renews, and reports no refusal. Returns
/// whether it changed anything.
bool updateCarriedInPlace(mlir::Operation *loop, const Pressure &pressure,
                          bool isLastTry);

/// Makes the trips of `loop` alternate between two buffers, where each would
/// allocate the next one and free the last.
void alternateCarried(mlir::Operation *loop, const Pressure &pressure);

/// Computes a temporary in the output that it is copied to, if a test at run
/// time shows that the output overlaps nothing else that is in use meanwhile.
void forwardUnderRangeTests(mlir::Block &block, Pressure &pressure);

/// Gives a static size to the buffers in a loop whose sizes have small bounds.
void boundSizes(mlir::Block &block, const CallFacts &calls);

struct StackLimits {
  uint64_t perBuffer;
  /// For one function together with all that it calls.
  uint64_t total;
};

/// Moves small buffers to the stack, and records the bytes in `calls`.
void moveToStack(mlir::FunctionOpInterface function, CallFacts &calls,
                 StackLimits limits);

/// Packs the buffers that are allocated and freed in `block` into arenas.
void packArenas(mlir::Block &block, Pressure &pressure);

/// Hands the memory of a dead buffer to the next of the same shape. Unlike a
/// place in an arena, that also serves a buffer which outlives `block`.
void recycleAllocations(mlir::Block &block, Pressure &pressure);

/// Moves allocations out of `op`, if it is a loop or a branch in one.
void hoistAllocations(mlir::Operation *op, Pressure &pressure);

} // namespace tenure

#endif // TENURE_PLANNING_STEPS_H
