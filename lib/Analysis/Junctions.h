// The places where control flow passes buffers from one name to another.

#ifndef TENURE_ANALYSIS_JUNCTIONS_H
#define TENURE_ANALYSIS_JUNCTIONS_H

#include "Analysis/FlowGraph.h"

namespace tenure {

/// One way into a junction.
struct Transfer {
  unsigned junction;
  /// A terminator, a region op that passes its operands in, or a select.
  mlir::Operation *op;
  /// The successor of a branch, or 1 for the false side of a select.
  unsigned exit;
  /// One value for each lane of the junction.
  llvm::SmallVector<mlir::Value, 2> values;
};

/// Lists of values that all get their contents from the same transfers. The
/// arguments of a loop's body and the loop's results are one junction. A
/// position in those lists is a lane.
struct Junction {
  enum class Kind {
    /// The arguments of a block with predecessors.
    Branch,
    /// The entry arguments or results of a region op.
    Regions,
    Select,
    /// The results of the function. It has no receivers.
    Return,
    /// The values that an async.execute yields. It has no receivers.
    Payload,
  };
  Kind kind;
  /// Null for a branch.
  mlir::Operation *op = nullptr;
  /// The blocks whose trailing arguments are receivers.
  llvm::SmallVector<mlir::Block *, 1> blocks = {};
  /// For each of those blocks, the number of its first receiver.
  llvm::SmallVector<unsigned, 1> firstArguments = {};
  /// Whether the trailing results of `op` are receivers.
  bool hasResults = false;
  /// A value that reaches a transfer also dominates the receivers if it is
  /// defined before this point.
  Point horizon = 0;
  /// Lanes are numbered across the function.
  unsigned firstLane = 0, numLanes = 0;
  llvm::SmallVector<unsigned, 2> transfers = {};

  auto getLanes() const { return llvm::seq(firstLane, firstLane + numLanes); }
  /// The receivers of one lane: block arguments, then the result.
  llvm::SmallVector<mlir::Value, 2> getReceivers(unsigned lane) const;
};

/// The junctions of a function that carry at least one buffer.
struct Junctions {
  Junctions(mlir::Operation *function, const FlowGraph &graph);

  const Junction &of(const Transfer &transfer) const {
    return junctions[transfer.junction];
  }
  const Junction &ofLane(unsigned lane) const {
    return junctions[laneJunctions[lane]];
  }
  unsigned getNumLanes() const { return laneJunctions.size(); }
  mlir::Value getValue(const Transfer &transfer, unsigned lane) const {
    return transfer.values[lane - of(transfer).firstLane];
  }

  std::vector<Junction> junctions;
  std::vector<Transfer> transfers;
  /// By lane, the number of its junction.
  std::vector<unsigned> laneJunctions;
};

} // namespace tenure

#endif // TENURE_ANALYSIS_JUNCTIONS_H
