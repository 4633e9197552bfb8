#include "Analysis/FlowGraph.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

bool isSelection(Operation *op) {
  return op->getNumRegions() != 0 &&
         isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
             affine::AffineIfOp, memref::AllocaScopeOp>(op);
}

bool isSequentialLoop(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, affine::AffineForOp>(op);
}

class FlowGraph::Builder {
public:
  Builder(FlowGraph &graph, function_ref<bool(Block *)> isIgnored)
      : graph(graph), isIgnored(isIgnored) {}

  void build(Operation *function) {
    for (Region &region : function->getRegions())
      scopes.push_back(&region);
    for (size_t next = 0; next < scopes.size(); ++next) {
      unsigned first = graph.nodes.size();
      graph.scopeOwners.push_back(scopes[next]->getParentOp());
      addRegion(*scopes[next]);
      findChains(first);
    }
    graph.opSlots.reserve(graph.slots.size());
    for (auto [index, slot] : llvm::enumerate(graph.slots))
      if (slot.op)
        graph.opSlots[slot.op] = index;
  }

private:
  using Exits = SmallVector<std::pair<unsigned, unsigned>, 2>;

  /// Reverse post-order, with the blocks of each loop kept together.
  SmallVector<Block *> getOrder(Region &region) {
    if (region.hasOneBlock())
      return {&region.front()};
    SmallVector<Block *> order;
    if (!search(region, nullptr, order)) {
      CFGLoopInfo loops(graph.dominance.getDomTree(&region));
      order.clear();
      search(region, &loops, order);
    }
    std::reverse(order.begin(), order.end());
    return order;
  }

  /// Lists the blocks in post-order. Without `loops` it gives up at a cycle.
  bool search(Region &region, const CFGLoopInfo *loops,
              SmallVectorImpl<Block *> &order) {
    DenseMap<Block *, bool> isListed;
    SmallVector<std::pair<Block *, bool>> stack{{&region.front(), false}};
    while (!stack.empty()) {
      auto [block, isFinished] = stack.pop_back_val();
      if (isFinished) {
        order.push_back(block);
        isListed[block] = true;
        continue;
      }
      if (isIgnored && isIgnored(block))
        continue;
      auto [entry, isNew] = isListed.try_emplace(block, false);
      if (!isNew && !entry->second && !loops)
        return false;
      if (!isNew)
        continue;
      stack.push_back({block, true});
      // What is visited first comes last, so the loop's exits go on top.
      CFGLoop *loop = loops ? loops->getLoopFor(block) : nullptr;
      SuccessorRange successors = block->getSuccessors();
      for (bool leaves : {false, true})
        for (Block *successor : successors)
          if (leaves == (loop && !loop->contains(successor)))
            stack.push_back({successor, false});
    }
    return true;
  }

  unsigned addSlot(Operation *op) {
    graph.slots.push_back({op, unsigned(graph.nodes.size() - 1)});
    graph.nodes.back().end = graph.slots.size() * pointsPerSlot - 1;
    return graph.slots.size() - 1;
  }

  unsigned addNode(Block *block) {
    Node &node = graph.nodes.emplace_back();
    node.block = block;
    node.scope = graph.scopeOwners.size() - 1;
    node.begin = addSlot(nullptr) * pointsPerSlot;
    return graph.nodes.size() - 1;
  }

  void addEdge(unsigned source, unsigned exit, unsigned target) {
    graph.nodes[source].successors.push_back({target, exit});
    graph.nodes[target].predecessors.push_back(source);
  }

  /// Returns the nodes that leave the region.
  Exits addRegion(Region &region) {
    if (region.empty())
      return {};
    Exits exits;
    SmallVector<std::tuple<unsigned, unsigned, Block *>> branches;
    for (Block *block : getOrder(region)) {
      unsigned last = addBlock(*block);
      SuccessorRange successors = block->getSuccessors();
      if (successors.empty())
        exits.push_back({last, 0});
      for (auto [exit, successor] : llvm::enumerate(successors))
        branches.push_back({last, exit, successor});
    }
    for (auto [source, exit, successor] : branches)
      if (auto target = graph.blockNodes.find(successor);
          target != graph.blockNodes.end())
        addEdge(source, exit, target->second);
    return exits;
  }

  unsigned addBlock(Block &block) {
    unsigned node = addNode(&block);
    graph.blockNodes[&block] = node;
    for (Operation &op : block) {
      addSlot(&op);
      if (isSelection(&op))
        node = addSelection(&op, node);
      else if (op.getNumRegions() != 0 && !isa<FunctionOpInterface>(op))
        llvm::append_range(scopes, llvm::make_pointer_range(op.getRegions()));
    }
    if (block.mightHaveTerminator())
      graph.nodes[node].branch = &block.back();
    return node;
  }

  unsigned addSelection(Operation *op, unsigned before) {
    graph.nodes[before].branch = op;
    Exits exits;
    for (auto [index, region] : llvm::enumerate(op->getRegions())) {
      if (region.empty()) {
        exits.push_back({before, index});
        continue;
      }
      llvm::append_range(exits, addRegion(region));
      addEdge(before, index, graph.blockNodes.at(&region.front()));
    }
    unsigned continuation = addNode(op->getBlock());
    graph.continuations[op] = continuation;
    graph.nodes[continuation].selection = op;
    for (auto [source, exit] : exits)
      addEdge(source, exit, continuation);
    return continuation;
  }

  /// Draw the nodes from `first` on along a line, and each edge as an arc from
  /// the end of its source to the start of its target. Nodes that lie under the
  /// same arcs form a chain. Two such sets are equal if they have the same size
  /// and the same latest arc.
  void findChains(unsigned first) {
    // Position 2n is the start of node n, and 2n + 1 its end.
    constexpr unsigned never = ~0U;
    struct Arc {
      unsigned id, end;
    };
    SmallVector<Arc> arcs{{0, never}};
    unsigned nextId = 1, openCount = 0;
    auto pass = [&](unsigned position, unsigned otherEnd) {
      if (otherEnd < position) {
        --openCount;
        return;
      }
      ++openCount;
      arcs.push_back({nextId++, otherEnd});
    };
    DenseMap<std::pair<unsigned, unsigned>, unsigned> chainOfArcs;
    for (unsigned index = first; index < graph.nodes.size(); ++index) {
      Node &node = graph.nodes[index];
      for (unsigned source : node.predecessors)
        pass(2 * index, 2 * source + 1);
      while (arcs.back().end <= 2 * index)
        arcs.pop_back();
      auto [chain, isNew] = chainOfArcs.try_emplace({arcs.back().id, openCount},
                                                    graph.chains.size());
      if (isNew)
        graph.chains.emplace_back();
      node.chain = chain->second;
      graph.chains[node.chain].push_back(index);
      for (Edge edge : node.successors)
        pass(2 * index + 1, 2 * edge.target);
      if (node.successors.empty())
        pass(2 * index + 1, never);
    }
  }

  FlowGraph &graph;
  function_ref<bool(Block *)> isIgnored;
  SmallVector<Region *> scopes;
};

FlowGraph::FlowGraph(Operation *function,
                     function_ref<bool(Block *)> isIgnored) {
  Builder(*this, isIgnored).build(function);
}

Point FlowGraph::after(Operation *op) const {
  return isSelection(op) ? nodes[continuations.at(op)].begin : at(op) + 2;
}

Point FlowGraph::getDefinition(Value value) const {
  Operation *op = value.getDefiningOp();
  return op ? after(op) : entry(value.getParentBlock());
}

Point FlowGraph::lift(Point point, Point outer) const {
  unsigned scope = getNodeAt(outer).scope;
  while (getNodeAt(point).scope != scope)
    point = during(scopeOwners[getNodeAt(point).scope]);
  return point;
}

} // namespace tenure
