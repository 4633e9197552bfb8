// Buffers that a loop carries from trip to trip, and allocates anew on each.

#ifndef TENURE_PLANNING_CARRIED_H
#define TENURE_PLANNING_CARRIED_H

#include "Planning/Timeline.h"

namespace tenure {

struct CarriedBuffer {
  /// The operand of the loop that the first trip starts from.
  mlir::OpOperand *init;
  /// The buffer of the previous trip, in the block that renews it.
  mlir::BlockArgument old;
  mlir::memref::AllocOp fresh;
  /// Hands `fresh` to the next trip.
  mlir::OpOperand *handOver;
  mlir::OpResult result;
  /// In a while loop, the buffer in the other block, and where it is passed on.
  mlir::BlockArgument passing = {};
  mlir::OpOperand *passOn = nullptr;

  mlir::Block &getBody() const { return *old.getOwner(); }
};

struct CarriedUses {
  CarriedUses(const CarriedBuffer &carried, const CallFacts &calls);

  BufferUses old, fresh, result;
  /// Of the other block of a while loop.
  std::optional<BufferUses> passing;
  /// Inside the loop, every access is seen and nothing else holds the buffer.
  bool staysInSlot;
};

/// Empty unless `loop` is an scf.for, an affine.for or an scf.while.
llvm::SmallVector<CarriedBuffer> getCarriedBuffers(mlir::Operation *loop);

/// Whether the buffer has for certain the same shape on every trip.
bool keepsShape(const CarriedBuffer &carried);

/// Allocates a buffer of the type of `carried`, of the shape that it starts
/// with.
mlir::memref::AllocOp allocateLikeInit(mlir::OpBuilder &builder,
                                       const CarriedBuffer &carried);

} // namespace tenure

#endif // TENURE_PLANNING_CARRIED_H
