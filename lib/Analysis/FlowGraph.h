// The control flow of one function as a single graph of numbered points.

#ifndef TENURE_ANALYSIS_FLOWGRAPH_H
#define TENURE_ANALYSIS_FLOWGRAPH_H

#include "mlir/IR/Dominance.h"

#include <vector>

namespace tenure {

/// A position in a FlowGraph. A point comes after those that dominate it.
using Point = unsigned;

/// Whether `op` runs at most one of its regions, once and to its end, as
/// scf.if does.
bool isSelection(mlir::Operation *op);

/// Whether `op` is a loop that runs one trip at a time.
bool isSequentialLoop(mlir::Operation *op);

/// The regions of selections are part of the graph around them. Every other
/// region (a loop, a task, one of unknown meaning) is a scope: a graph of its
/// own, which the graph around it sees as one op.
///
/// The graph does not follow changes to the IR. Unreachable blocks are left
/// out.
class FlowGraph {
  /// An op, or the start of a node.
  struct Slot {
    mlir::Operation *op;
    unsigned node;
  };

public:
  /// Blocks for which `isIgnored` holds are left out, with the edges into them.
  explicit FlowGraph(mlir::Operation *function,
                     llvm::function_ref<bool(mlir::Block *)> isIgnored = {});

  /// The way out of `op`: a terminator's successor, or a selection's region.
  /// The terminator of a region has the single exit 0.
  struct Edge {
    unsigned target;
    unsigned exit;
  };

  /// Consecutive ops of one block, up to a terminator or a selection.
  struct Node {
    Point begin = 0, end = 0;
    mlir::Block *block = nullptr;
    /// The selection that the node follows, unless it starts its block.
    mlir::Operation *selection = nullptr;
    /// The terminator or selection that ends the node, if any.
    mlir::Operation *branch = nullptr;
    unsigned scope = 0;
    unsigned chain = 0;
    llvm::SmallVector<Edge, 2> successors;
    llvm::SmallVector<unsigned, 2> predecessors;
  };

  size_t getNumOps() const { return opSlots.size(); }
  bool contains(mlir::Operation *op) const { return opSlots.contains(op); }
  bool contains(mlir::Block *block) const { return blockNodes.contains(block); }

  /// Where `op` reads its operands.
  Point at(mlir::Operation *op) const { return opSlots.at(op) * pointsPerSlot; }
  /// Where the regions of `op` run.
  Point during(mlir::Operation *op) const { return at(op) + 1; }
  /// Where the results of `op` appear.
  Point after(mlir::Operation *op) const;
  Point entry(mlir::Block *block) const {
    return nodes[blockNodes.at(block)].begin;
  }
  Point getDefinition(mlir::Value value) const;

  /// The op that `point` belongs to, or null at the start of a node.
  mlir::Operation *getOp(Point point) const {
    return slots[point / pointsPerSlot].op;
  }
  unsigned getNodeIndex(Point point) const {
    return slots[point / pointsPerSlot].node;
  }
  const Node &getNode(unsigned index) const { return nodes[index]; }
  llvm::ArrayRef<Node> getNodes() const { return nodes; }
  /// The ops of `node`, in order.
  auto getOps(const Node &node) const {
    return llvm::map_range(llvm::ArrayRef(slots)
                               .take_front(node.end / pointsPerSlot + 1)
                               .drop_front(node.begin / pointsPerSlot + 1),
                           [](const Slot &slot) { return slot.op; });
  }
  const Node &getNodeAt(Point point) const {
    return nodes[getNodeIndex(point)];
  }

  /// `point` as the scope of `outer` sees it: itself, or during the op that
  /// holds it. It must be in that scope or nested in it.
  Point lift(Point point, Point outer) const;

  /// A chain is a series of nodes, each of which runs exactly when the others
  /// do. Control enters the nodes numbered between two of them only through
  /// the first, and leaves only through the second.
  llvm::ArrayRef<unsigned> getChain(const Node &node) const {
    return chains[node.chain];
  }

  /// Whether control passes `second` exactly once after each time it passes
  /// `first`, and at no other time.
  bool isPaired(Point first, Point second) const {
    return first <= second && getNodeAt(first).chain == getNodeAt(second).chain;
  }

  mlir::DominanceInfo &getDominance() const { return dominance; }

private:
  class Builder;
  static constexpr unsigned pointsPerSlot = 3;

  std::vector<Slot> slots;
  std::vector<Node> nodes;
  std::vector<llvm::SmallVector<unsigned, 1>> chains;
  /// For each scope, the op whose region it is.
  std::vector<mlir::Operation *> scopeOwners;
  llvm::DenseMap<mlir::Operation *, unsigned> opSlots;
  llvm::DenseMap<mlir::Block *, unsigned> blockNodes;
  /// For each selection, the node that follows it.
  llvm::DenseMap<mlir::Operation *, unsigned> continuations;
  mutable mlir::DominanceInfo dominance;
};

} // namespace tenure

#endif // TENURE_ANALYSIS_FLOWGRAPH_H
