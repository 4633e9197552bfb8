// Uses of a buffer that do not go through a memref: raw addresses, tensor
// views, and transfers that one op starts and another waits for.

#ifndef TENURE_ANALYSIS_ADDRESSES_H
#define TENURE_ANALYSIS_ADDRESSES_H

#include "Analysis/FlowGraph.h"

namespace tenure {

/// Whether the buffer operands of `op` may be used through its other results,
/// or after it has ended.
bool exposesBuffers(mlir::Operation *op);

struct HiddenUses {
  /// The ops that the buffer must outlive. Empty if its address only feeds
  /// arithmetic and comparisons.
  llvm::SmallVector<mlir::Operation *> users;
  /// Memrefs that were made from the address.
  llvm::SmallVector<mlir::Value> buffers;
  /// The function returns the address.
  bool isReturned = false;
  /// The address goes where it cannot be followed, so no free is safe.
  bool escapes = false;
};

class AddressAnalysis {
public:
  explicit AddressAnalysis(const FlowGraph &graph) : graph(graph) {}

  /// Follows what `op` exposes of the buffer `root`. If `yieldsAddress`, even
  /// its integer results may be the address.
  HiddenUses findHiddenUses(mlir::Operation *op, bool yieldsAddress,
                            mlir::Value root);

private:
  friend class AddressTracer;
  using Ops = llvm::SmallVector<mlir::Operation *, 1>;
  const Ops &getExits(mlir::Region *region);
  const Ops &getWaits(mlir::Value tag);

  const FlowGraph &graph;
  llvm::DenseMap<mlir::Region *, Ops> exits;
  llvm::DenseMap<mlir::Value, Ops> waits;
};

} // namespace tenure

#endif // TENURE_ANALYSIS_ADDRESSES_H
