#include "Analysis/Junctions.h"

#include "Analysis/Effects.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

SmallVector<Value, 2> Junction::getReceivers(unsigned lane) const {
  unsigned position = lane - firstLane;
  SmallVector<Value, 2> receivers;
  for (auto [block, first] : llvm::zip(blocks, firstArguments))
    receivers.push_back(block->getArgument(first + position));
  if (hasResults)
    receivers.push_back(op->getResults().take_back(numLanes)[position]);
  return receivers;
}

static bool endsWith(ValueRange list, ValueRange tail) {
  return tail.size() <= list.size() &&
         llvm::equal(list.take_back(tail.size()), tail);
}

namespace {
struct Source {
  Operation *op;
  ValueRange values;
  unsigned exit = 0;
};
using Sources = SmallVector<Source, 2>;

class JunctionFinder {
public:
  JunctionFinder(Junctions &found, const FlowGraph &graph)
      : found(found), graph(graph) {}

  void visitFunction(Operation *function) {
    Sources returns = getExits(function);
    llvm::erase_if(returns, [](const Source &source) {
      return !source.op->hasTrait<OpTrait::ReturnLike>();
    });
    add({.kind = Junction::Kind::Return, .op = function}, returns);
    for (const FlowGraph::Node &node : graph.getNodes()) {
      if (!node.selection && !node.block->isEntryBlock())
        visitBlock(node.block);
      for (Operation *op : graph.getOps(node))
        visitOp(op);
    }
  }

private:
  void add(Junction junction, ArrayRef<Source> sources) {
    if (sources.empty() || llvm::none_of(sources.front().values, isBuffer))
      return;
    junction.firstLane = found.getNumLanes();
    junction.numLanes = sources.front().values.size();
    found.laneJunctions.resize(junction.firstLane + junction.numLanes,
                               found.junctions.size());
    for (Block *block : junction.blocks)
      junction.firstArguments.push_back(block->getNumArguments() -
                                        junction.numLanes);
    for (const Source &source : sources) {
      junction.transfers.push_back(found.transfers.size());
      found.transfers.push_back({unsigned(found.junctions.size()), source.op,
                                 source.exit,
                                 llvm::to_vector<2>(source.values)});
    }
    found.junctions.push_back(std::move(junction));
  }

  /// The terminators that leave the regions of `op`.
  Sources getExits(Operation *op) {
    Sources exits;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (block.mightHaveTerminator() && block.getNumSuccessors() == 0)
          exits.push_back({&block.back(), block.back().getOperands()});
    return exits;
  }

  void visitBlock(Block *block) {
    if (llvm::none_of(block->getArguments(), isBuffer))
      return;
    Sources sources;
    for (BlockOperand &use : block->getUses()) {
      auto branch = dyn_cast<BranchOpInterface>(use.getOwner());
      if (!branch)
        return;
      unsigned exit = use.getOperandNumber();
      SuccessorOperands operands = branch.getSuccessorOperands(exit);
      if (operands.getProducedOperandCount() != 0)
        return;
      sources.push_back({branch, operands.getForwardedOperands(), exit});
    }
    llvm::sort(sources, [&](const Source &a, const Source &b) {
      return std::pair(graph.at(a.op), a.exit) <
             std::pair(graph.at(b.op), b.exit);
    });
    Block *dominator =
        graph.getDominance().getNode(block)->getIDom()->getBlock();
    add({.kind = Junction::Kind::Branch,
         .blocks = {block},
         .horizon = graph.at(&dominator->back())},
        sources);
  }

  void visitOp(Operation *op) {
    if (op->getNumRegions() == 0 &&
        (op->getNumResults() != 1 || !isBuffer(op->getResult(0))))
      return;
    Junction junction{.kind = Junction::Kind::Regions,
                      .op = op,
                      .hasResults = true,
                      .horizon = graph.at(op)};
    if (isa<arith::SelectOp>(op)) {
      junction.kind = Junction::Kind::Select;
      OperandRange operands = op->getOperands();
      add(junction,
          {{op, operands.slice(1, 1)}, {op, operands.slice(2, 1), 1}});
    } else if (isa<async::ExecuteOp>(op)) {
      junction.kind = Junction::Kind::Payload;
      junction.hasResults = false;
      add(junction, getExits(op));
    } else if (isSelection(op)) {
      add(junction, getExits(op));
    } else if (isa<scf::ForOp, affine::AffineForOp>(op)) {
      // Their interface hides edges that constant bounds rule out, but their
      // verifiers want all lists to match.
      junction.blocks = {&op->getRegion(0).front()};
      add(junction, {{op, cast<LoopLikeOpInterface>(op).getInits()},
                     getExits(op).front()});
    } else if (auto branch = dyn_cast<RegionBranchOpInterface>(op)) {
      junction.hasResults = false;
      visitRegionBranch(branch, junction);
    }
  }

  /// Adds no junction unless each branch point passes its trailing operands to
  /// the trailing inputs of all its successors, and any two branch points have
  /// the same successors or none in common.
  void visitRegionBranch(RegionBranchOpInterface op, const Junction &blank) {
    SmallVector<std::pair<Junction, Sources>, 2> groups;
    for (RegionBranchPoint point : op.getAllRegionBranchPoints()) {
      Operation *from =
          point.isParent() ? op : point.getTerminatorPredecessorOrNull();
      SmallVector<RegionSuccessor> successors;
      op.getSuccessorRegions(point, successors);
      if (successors.empty())
        continue;
      Junction junction = blank;
      ValueRange values = op.getSuccessorOperands(point, successors.front());
      for (RegionSuccessor successor : successors) {
        ValueRange inputs = op->getResults();
        junction.hasResults |= successor.isParent();
        if (!successor.isParent()) {
          junction.blocks.push_back(&successor.getSuccessor()->front());
          inputs = junction.blocks.back()->getArguments();
        }
        if (!llvm::equal(op.getSuccessorOperands(point, successor), values) ||
            successor.getSuccessorInputs().size() != values.size() ||
            !endsWith(inputs, successor.getSuccessorInputs()) ||
            !endsWith(from->getOperands(), values))
          return;
      }
      auto *group = llvm::find_if(groups, [&](const auto &other) {
        return (other.first.hasResults && junction.hasResults) ||
               llvm::any_of(junction.blocks, [&](Block *block) {
                 return llvm::is_contained(other.first.blocks, block);
               });
      });
      if (group == groups.end())
        group = &groups.emplace_back(junction, Sources());
      if (group->first.hasResults != junction.hasResults ||
          !std::ranges::is_permutation(group->first.blocks, junction.blocks))
        return;
      group->second.push_back({from, values});
    }
    for (auto &[junction, sources] : groups)
      add(junction, sources);
  }

  Junctions &found;
  const FlowGraph &graph;
};
} // namespace

Junctions::Junctions(Operation *function, const FlowGraph &graph) {
  JunctionFinder(*this, graph).visitFunction(function);
}

} // namespace tenure
