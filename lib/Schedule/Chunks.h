// Splitting a range of trips into chunks that the runtime's workers take.

#ifndef TENURE_SCHEDULE_CHUNKS_H
#define TENURE_SCHEDULE_CHUNKS_H

#include "Analysis/Effects.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace tenure {

/// A chunk should take this long, to be worth handing to another thread.
constexpr double cyclesPerChunk = 50000;

struct ChunkRequest {
  /// The number of trips, and of the chunks that their work would justify.
  mlir::Value trips, justified;
  /// The most threads, or 0 for every worker.
  unsigned threads;
  /// Starting a chunk is costly, so no worker should get several.
  bool isCostly = false;
};

/// Emits a threaded loop over chunks, in which `emitChunk` gets the first trip
/// of its chunk and the one after the last. There is always at least one chunk.
void emitChunkLoop(
    mlir::ImplicitLocOpBuilder &builder, ChunkRequest request,
    llvm::function_ref<void(mlir::Value, mlir::Value)> emitChunk);

/// Declares what threaded loops call, in each module under `root` that has one.
void declareRuntime(mlir::ModuleOp root);

} // namespace tenure

#endif // TENURE_SCHEDULE_CHUNKS_H
