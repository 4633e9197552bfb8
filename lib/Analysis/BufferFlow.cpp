#include "Analysis/BufferFlow.h"

#include "Analysis/Addresses.h"
#include "Analysis/Completion.h"
#include "Analysis/Effects.h"
#include "Analysis/OpRules.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/RegionKindInterface.h"

using namespace mlir;

namespace tenure {

static auto getBuffers(ValueRange values) {
  return llvm::filter_to_vector<4>(values, isBuffer);
}

bool FlowContext::isContainer(Type type) const {
  auto element = dyn_cast<BaseMemRefType>(getElementTypeOrSelf(type));
  return element && element != type &&
         (storedTypes.contains(element) || isContainer(element));
}

/// First gives every buffer a root, then relates the roots to each other.
class BufferFlowBuilder {
public:
  BufferFlowBuilder(BufferFlow &flow, Operation *function,
                    const FlowContext &context)
      : flow(flow), graph(flow.graph), function(function), context(context) {}

  void build() {
    // Growing these piecemeal costs more than a generous guess.
    size_t expected = graph.getNumOps() / 3;
    flow.roots.reserve(expected);
    flow.rootIds.reserve(expected / 2);
    findReceivers();
    for (const FlowGraph::Node &node : graph.getNodes())
      visitNode(node);
    if (flow.junctions.getNumLanes() != 0)
      foldTrivialLanes(flow);
    for (auto [op, buffer] : opaqueYields)
      followOpaqueYield(op, buffer);
    for (auto [op, buffer, yieldsAddress] : exposures)
      followAddress(op, buffer, yieldsAddress);
    addLinksAndExits();
    if (hasTasks)
      addTaskUses();
  }

private:
  using Kind = Root::Kind;
  using Exposure = CallSummary::Exposure;

  Root &rootOf(Value buffer) { return flow.roots[flow.getRootId(buffer)]; }

  /// Does nothing for a value that has a root already.
  void define(Value value, Kind kind) {
    if (flow.rootIds.try_emplace(value, flow.roots.size()).second)
      flow.roots.push_back({value, kind, graph.getDefinition(value)});
  }

  void defineView(Value view, Value source) {
    flow.rootIds.try_emplace(view, flow.getRootId(source));
  }

  void findReceivers() {
    for (const Junction &junction : flow.junctions.junctions) {
      for (unsigned lane : junction.getLanes()) {
        SmallVector<Value, 2> receivers = junction.getReceivers(lane);
        for (Value receiver : receivers)
          receiverLanes[receiver] = lane;
        flow.mergingLanes.push_back(receivers.empty());
      }
      for (unsigned index : junction.transfers)
        transferOps.insert(flow.junctions.transfers[index].op);
    }
  }

  /// For block arguments, and results that no rule has spoken for.
  void defineByPosition(Value value) {
    if (flow.rootIds.contains(value))
      return;
    if (auto lane = receiverLanes.find(value); lane != receiverLanes.end()) {
      define(value, Kind::Merged);
      flow.roots.back().lane = lane->second;
    } else if (Value handle = getPayloadSource(value)) {
      Operation *producer = handle.getDefiningOp();
      bool isGift = isa_and_present<CallOpInterface>(producer) &&
                    !context.summaries.contains(producer) &&
                    getSoleReader(handle);
      define(value, isGift ? Kind::Allocated : Kind::Received);
    } else {
      bool isParameter =
          isa<BlockArgument>(value) &&
          value.getParentBlock() == &function->getRegion(0).front();
      define(value, isParameter ? Kind::Parameter : Kind::Unowned);
    }
  }

  void visitNode(const FlowGraph::Node &node) {
    Operation *parent = node.block->getParentOp();
    if (node.selection) {
      llvm::for_each(getBuffers(node.selection->getResults()),
                     [&](Value result) { defineByPosition(result); });
    } else {
      for (Value argument : getBuffers(node.block->getArguments())) {
        defineByPosition(argument);
        // An op of unknown meaning may pass its operands to its regions.
        if (rootOf(argument).kind == Kind::Unowned)
          for (Value operand : getBuffers(parent->getOperands()))
            aliases.push_back({argument, operand});
      }
      if (!mayHaveSSADominance(*node.block->getParent()))
        for (Operation &op : *node.block)
          for (Value result : getBuffers(op.getResults()))
            define(result, Kind::Unowned);
    }
    for (Operation *op : graph.getOps(node))
      visitOp(op);
  }

  void visitOp(Operation *op) {
    hasTasks |= isa<async::ExecuteOp>(op);
    auto operands = getBuffers(op->getOperands());
    auto results = getBuffers(op->getResults());
    const CallSummary *summary =
        isa<func::CallOp, func::CallIndirectOp, async::CallOp>(op)
            ? context.summaries.lookup(op)
            : nullptr;
    if (summary)
      flow.calls.push_back(op);
    if ((operands.empty() && results.empty()) || isSelection(op))
      return;
    for (Value operand : operands)
      rootOf(operand).users.push_back(op);

    if (summary)
      visitCall(cast<CallOpInterface>(op), *summary);
    else if (!transferOps.contains(op))
      visitPlainOp(op, operands, results);
    for (Value result : results)
      defineByPosition(result);
  }

  void visitPlainOp(Operation *op, ArrayRef<Value> operands,
                    ArrayRef<Value> results) {
    if (isa<memref::LoadOp, affine::AffineLoadOp>(op)) {
      if (context.isContainer(operands.front().getType()))
        define(op->getResult(0), Kind::Loaded);
      return;
    }
    if (isa<memref::StoreOp, affine::AffineStoreOp, async::RuntimeStoreOp>(
            op)) {
      if (isBuffer(op->getOperand(0)))
        flow.stores.push_back(op);
      return;
    }
    if (isa<OwnershipOpInterface>(op))
      return applyRule(op);
    bool isLast = op->hasTrait<OpTrait::IsTerminator>() ||
                  (op->mightHaveTrait<OpTrait::IsTerminator>() &&
                   op == &op->getBlock()->back());
    for (Value operand : operands) {
      if (isLast)
        opaqueYields.push_back({op, operand});
      else if (exposesBuffers(op))
        exposures.push_back(
            {op, operand, isa<memref::ExtractAlignedPointerAsIndexOp>(op)});
    }
    if (!isa<CallOpInterface>(op))
      return applyRule(op);
    for (Value result : results)
      define(result,
             isManuallyDeallocated(op) ? Kind::Unowned : Kind::Allocated);
    if (!operands.empty() &&
        llvm::any_of(op->getResultTypes(), isAsyncHandle)) {
      flow.foreignTasks.push_back(op);
      hasTasks = true;
    }
  }

  void applyRule(Operation *op) {
    OwnershipRule rule = getOwnershipRule(op);
    for (Value buffer : rule.taken)
      flow.frees.push_back({op, buffer, std::nullopt});
    for (Value buffer : rule.allocated)
      if (buffer.getDefiningOp() == op)
        define(buffer, Kind::Allocated);
    for (OwnershipRule::Link link : rule.views)
      defineView(link.result, link.operand);
    for (OwnershipRule::Link link : rule.aliases)
      if (!receiverLanes.contains(link.result))
        aliases.push_back(link);
  }

  void visitCall(CallOpInterface call, const CallSummary &summary) {
    OperandRange arguments = call.getArgOperands();
    for (auto [index, parameter] : llvm::enumerate(summary.parameters)) {
      if (parameter.freed != CallSummary::Freed::Never) {
        Free free{call, arguments[index], std::nullopt};
        if (parameter.freed == CallSummary::Freed::Sometimes)
          free.parameter = index;
        flow.frees.push_back(free);
      }
      if (parameter.exposure != Exposure::None)
        exposures.push_back(
            {call, arguments[index], parameter.exposure == Exposure::Returned});
      hasTasks |= !parameter.untilResults.empty();
    }
    if (isa<async::CallOp>(call)) {
      hasTasks = true;
      return;
    }
    for (auto [value, result] :
         llvm::zip(call->getResults(), summary.results)) {
      if (result.viewOf) {
        defineView(value, arguments[*result.viewOf]);
      } else if (isBuffer(value)) {
        define(value, Kind::Returned);
        for (unsigned parameter : result.aliases)
          aliases.push_back({value, arguments[parameter]});
        for (unsigned sibling : result.siblings)
          siblings.push_back({call->getResult(sibling), value});
      }
    }
  }

  void addEscape(Operation *op, Value buffer) {
    flow.frees.push_back({op, buffer, std::nullopt, /*isEscape=*/true});
  }

  /// A terminator of unknown meaning may pass `buffer` to the results of its
  /// parent, or anywhere else.
  void followOpaqueYield(Operation *op, Value buffer) {
    Operation *parent = op->getParentOp();
    const Root &root = rootOf(buffer);
    if (parent == function || op->getNumSuccessors() != 0)
      return addEscape(op, buffer);
    if (root.definition < graph.at(parent)) {
      for (Value result : getBuffers(parent->getResults()))
        aliases.push_back({result, buffer});
      return;
    }
    bool isPassedThrough =
        root.kind == Kind::Unowned && isa<BlockArgument>(root.value);
    if (!isPassedThrough)
      addEscape(op, buffer);
  }

  void followAddress(Operation *op, Value buffer, bool yieldsAddress) {
    Root &root = rootOf(buffer);
    HiddenUses hidden = addresses.findHiddenUses(op, yieldsAddress, root.value);
    if (hidden.escapes || (hidden.isReturned && root.kind != Kind::Parameter))
      return addEscape(op, buffer);
    if (!hidden.users.empty())
      root.exposure =
          std::max(root.exposure,
                   hidden.isReturned ? Exposure::Returned : Exposure::Used);
    llvm::append_range(root.users, hidden.users);
    for (Value derived : hidden.buffers)
      aliases.push_back({derived, buffer});
  }

  void addLinksAndExits() {
    for (auto [borrower, lender] : aliases)
      if (rootOf(lender).definition < rootOf(borrower).definition)
        rootOf(lender).borrowers.push_back(flow.getRootId(borrower));
    for (auto [sibling, owner] : siblings)
      if (rootOf(sibling).definition == rootOf(owner).definition)
        rootOf(owner).siblings.push_back(flow.getRootId(sibling));
    for (auto [index, free] : llvm::enumerate(flow.frees))
      rootOf(free.buffer).exits.push_back({unsigned(index)});
    for (auto [index, transfer] : llvm::enumerate(flow.junctions.transfers))
      for (auto [value, lane] :
           llvm::zip(transfer.values, flow.junctions.of(transfer).getLanes()))
        if (isBuffer(value) && flow.isMerging(lane))
          rootOf(value).exits.push_back({unsigned(index), lane});
    for (Operation *store : flow.stores)
      rootOf(store->getOperand(0)).isShared = true;
  }

  /// Keeps `root` until a task that uses it is complete, if that is provable.
  void outliveTask(Root &root, std::optional<Completion> completion) {
    if (!completion) {
      root.isShared = true;
      return;
    }
    bool isReturn = completion->op->hasTrait<OpTrait::ReturnLike>();
    if (isReturn && root.kind == Kind::Parameter)
      root.untilResults.push_back(completion->result);
    else if (!isReturn &&
             (root.definition <= completion->start ||
              graph.isPaired(root.definition, graph.at(completion->op))))
      root.waits.push_back(completion->op);
    else
      root.isShared = true;
  }

  void addTaskUses() {
    CompletionAnalysis completions(graph, context.tasksMayFail);
    for (Root &root : flow.roots) {
      Region *home = root.value.getParentRegion();
      for (Operation *user : root.users)
        for (Operation *op = user; op->getParentRegion() != home;)
          if (op = op->getParentOp(); isa<async::ExecuteOp>(op))
            outliveTask(root, completions.ofTask(op));
    }
    for (Operation *call : flow.foreignTasks)
      for (Value buffer : getBuffers(call->getOperands()))
        for (Value result : call->getResults())
          if (isAsyncHandle(result.getType()))
            outliveTask(rootOf(buffer), completions.ofHandle(result));
    for (Operation *call : flow.calls)
      for (auto [argument, parameter] :
           llvm::zip(cast<CallOpInterface>(call).getArgOperands(),
                     context.summaries.at(call)->parameters)) {
        if (isBuffer(argument) && isa<async::CallOp>(call))
          outliveTask(rootOf(argument), completions.ofTask(call));
        for (unsigned result : parameter.untilResults)
          outliveTask(rootOf(argument),
                      completions.ofHandle(call->getResult(result)));
      }
  }

  BufferFlow &flow;
  const FlowGraph &graph;
  Operation *function;
  const FlowContext &context;
  DenseMap<Value, unsigned> receiverLanes;
  DenseSet<Operation *> transferOps;
  SmallVector<OwnershipRule::Link> aliases, siblings;
  SmallVector<std::pair<Operation *, Value>> opaqueYields;
  SmallVector<std::tuple<Operation *, Value, bool>> exposures;
  AddressAnalysis addresses{graph};
  bool hasTasks = false;
};

BufferFlow::BufferFlow(Operation *function, const FlowContext &context)
    : graph(function), junctions(function, graph) {
  BufferFlowBuilder(*this, function, context).build();
}

bool BufferFlow::isFreedByHand(const Root &root) const {
  return llvm::any_of(root.exits, [&](Exit exit) {
    return exit.isFree() && !frees[exit.site].parameter &&
           graph.isPaired(root.definition, graph.at(frees[exit.site].op));
  });
}

} // namespace tenure
