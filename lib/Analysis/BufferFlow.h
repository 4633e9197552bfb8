// Where the buffers of one function come from, who uses them, and where they
// go. It says nothing of who frees them.

#ifndef TENURE_ANALYSIS_BUFFERFLOW_H
#define TENURE_ANALYSIS_BUFFERFLOW_H

#include "Analysis/CallSummary.h"
#include "Analysis/Junctions.h"

namespace tenure {

using RootId = unsigned;

/// An op after which a buffer is no longer ours to free.
struct Free {
  mlir::Operation *op;
  mlir::Value buffer;
  /// For a call that only sometimes frees it, the parameter's number.
  std::optional<unsigned> parameter;
  /// The op does not free the buffer, but hides its further uses.
  bool isEscape = false;
};

/// A buffer meets a free, or enters a lane of a junction.
struct Exit {
  static constexpr unsigned noLane = ~0U;
  /// The number of the free or the transfer.
  unsigned site;
  unsigned lane = noLane;
  /// Whether it surely is the root's buffer, and not only perhaps.
  bool isDirect = true;

  bool isFree() const { return lane == noLane; }
  auto operator<=>(const Exit &) const = default;
};

/// A buffer value that is not a view of another. Uses of its views are its own.
struct Root {
  enum class Kind {
    Allocated,
    Parameter,
    /// The receiver of a junction.
    Merged,
    /// The result of a call that has a summary.
    Returned,
    /// Loaded from a buffer of buffers.
    Loaded,
    /// Unwrapped from an async value.
    Received,
    /// Anything else: a global, the stack, the result of an unknown op.
    Unowned,
  };
  mlir::Value value;
  Kind kind;
  Point definition;
  /// For a merge.
  unsigned lane = 0;
  llvm::SmallVector<mlir::Operation *, 4> users = {};
  /// The waits that prove its tasks complete.
  llvm::SmallVector<mlir::Operation *, 0> waits = {};
  llvm::SmallVector<Exit, 1> exits = {};
  /// Later roots that may lie in its allocation, other than through junctions.
  llvm::SmallVector<RootId, 0> borrowers = {};
  /// Results of the same call that may lie in its allocation.
  llvm::SmallVector<RootId, 0> siblings = {};
  /// For a parameter, the results until which tasks use it.
  llvm::SmallVector<unsigned, 0> untilResults = {};
  /// No point in the function is known to follow all its uses.
  bool isShared = false;
  /// Whether it has hidden uses; see Addresses.h.
  CallSummary::Exposure exposure = CallSummary::Exposure::None;
};

/// What the analysis of one function needs to know about the others.
struct FlowContext {
  bool tasksMayFail = false;
  /// The types of the buffers that are stored in buffers.
  llvm::DenseSet<mlir::Type> storedTypes;
  /// Calls without a summary follow MLIR's ABI.
  llvm::DenseMap<mlir::Operation *, const CallSummary *> summaries;

  /// Whether buffers of ours may be found in a buffer of `type`.
  bool isContainer(mlir::Type type) const;
};

class BufferFlow {
public:
  BufferFlow(mlir::Operation *function, const FlowContext &context);
  BufferFlow(const BufferFlow &) = delete;

  RootId getRootId(mlir::Value buffer) const { return rootIds.at(buffer); }
  const Root &getRoot(mlir::Value buffer) const {
    return roots[getRootId(buffer)];
  }

  /// Whether a lane's receivers are roots. They are views instead if all its
  /// transfers bring the same root.
  bool isMerging(unsigned lane) const { return mergingLanes[lane]; }

  /// Whether the root is surely freed, once, by an op that is there already.
  bool isFreedByHand(const Root &root) const;

  FlowGraph graph;
  Junctions junctions;
  /// In the order of their definitions.
  std::vector<Root> roots;
  std::vector<Free> frees;
  /// The ops that put a buffer in a buffer, or in an async.runtime value.
  llvm::SmallVector<mlir::Operation *, 0> stores;
  /// The calls that have a summary.
  llvm::SmallVector<mlir::Operation *, 0> calls;
  /// Calls without one that use their buffers until their results are ready.
  llvm::SmallVector<mlir::Operation *, 0> foreignTasks;

private:
  friend class BufferFlowBuilder;
  friend class RootFolder;
  llvm::DenseMap<mlir::Value, RootId> rootIds;
  llvm::BitVector mergingLanes;
};

/// Turns the receivers of each lane that only ever carries one root into views
/// of that root. Part of building a BufferFlow.
void foldTrivialLanes(BufferFlow &flow);

} // namespace tenure

#endif // TENURE_ANALYSIS_BUFFERFLOW_H
