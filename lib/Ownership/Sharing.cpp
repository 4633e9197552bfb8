#include "Ownership/Sharing.h"

#include "Analysis/Completion.h"
#include "Analysis/Effects.h"
#include "Analysis/OpRules.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace tenure {

bool isGivenAway(const Function &function, const Junction &junction,
                 unsigned lane) {
  if (!function.isExported || function.isSettled)
    return false;
  if (junction.kind != Junction::Kind::Payload)
    return junction.kind == Junction::Kind::Return;
  OpOperand *reader =
      getSoleReader(cast<async::ExecuteOp>(junction.op)
                        .getBodyResults()[lane - junction.firstLane]);
  return reader && isa<func::ReturnOp>(reader->getOwner());
}

namespace {
/// Disjoint sets of nodes, each with the union of its members' traits.
class Classes {
public:
  enum Trait : unsigned {
    /// Needs a hold if it may be ours.
    Shared = 1,
    /// Needs a hold in any case, for the sake of other buffers' holds.
    Held = 2,
    /// May be ours.
    Heap = 4,
  };

  /// Returns the first of the new nodes.
  unsigned add(unsigned count) {
    unsigned first = parents.size();
    llvm::append_range(parents, llvm::seq(first, first + count));
    traits.resize(parents.size());
    return first;
  }
  unsigned size() const { return parents.size(); }

  /// Returns whether the two were apart.
  bool unite(unsigned a, unsigned b) {
    a = find(a);
    b = find(b);
    parents[a] = b;
    traits[b] |= traits[a];
    return a != b;
  }
  void mark(unsigned node, Trait trait) { traits[find(node)] |= trait; }
  bool isUnplanned(unsigned node) {
    return traits[find(node)] & (Shared | Held);
  }
  Regime getRegime(unsigned node) {
    if (!isUnplanned(node))
      return Regime::Planned;
    return traits[find(node)] & (Held | Heap) ? Regime::Counted
                                              : Regime::Ignored;
  }

private:
  unsigned find(unsigned node) {
    while (parents[node] != node)
      node = parents[node] = parents[parents[node]];
    return node;
  }

  std::vector<unsigned> parents, traits;
};
} // namespace

/// Whether `op` runs exactly once each time that `definition` is passed.
static bool runsOnceAfter(const FlowGraph &graph, Point definition,
                          Operation *op) {
  while (!graph.isPaired(definition, graph.at(op))) {
    op = op->getParentOp();
    if (!isa<async::ExecuteOp>(op))
      return false;
  }
  return true;
}

/// The buffer that the only reader of `handle` unwraps, if it surely runs.
static Value getSoleReceiver(Value handle, const FlowGraph &graph) {
  OpOperand *use = getSoleReader(handle);
  if (!use || !graph.contains(use->getOwner()) ||
      !runsOnceAfter(graph, graph.getDefinition(handle), use->getOwner()))
    return {};
  if (auto task = dyn_cast<async::ExecuteOp>(use->getOwner()))
    return task.getBody()->getArgument(use->getOperandNumber() -
                                       task.getDependencies().size());
  return isa<async::AwaitOp, async::RuntimeLoadOp>(use->getOwner())
             ? use->getOwner()->getResult(0)
             : Value();
}

class SharingSolver {
public:
  SharingSolver(Sharing &sharing, const Program &program, const Plans &plans)
      : sharing(sharing), program(program), plans(plans) {}

  void run() {
    for (const auto &plan : plans)
      sharing.functionNodes.push_back(
          {classes.add(plan ? plan->flow.roots.size() : 0),
           classes.add(plan ? plan->lanes.size() : 0)});
    for (const Callee &callee : program.callees)
      calleeNodes.push_back(classes.add(callee.summary.parameters.size() +
                                        callee.summary.results.size()));
    auto active = llvm::filter_to_vector(
        llvm::map_range(plans, [](const auto &plan) { return plan.get(); }),
        [](FunctionPlan *plan) { return plan && !plan->function.isSettled; });
    for (FunctionPlan *plan : active) {
      linkJunctions(*plan);
      visitRoots(*plan);
    }
    for (FunctionPlan *plan : active)
      for (auto [id, root] : llvm::enumerate(plan->flow.roots))
        if (root.kind == Root::Kind::Received && !paired.contains(root.value))
          classes.mark(rootNode(*plan, id), Classes::Held);
    linkCalls();
    for (unsigned node : llvm::seq(classes.size()))
      sharing.regimes.push_back(classes.getRegime(node));
    for (const Callee &callee : program.callees)
      sharing.conventions.push_back(getConvention(callee));
  }

private:
  unsigned rootNode(const FunctionPlan &plan, RootId id) const {
    return sharing.functionNodes[plan.function.index].roots + id;
  }
  unsigned rootNode(const FunctionPlan &plan, Value buffer) const {
    return rootNode(plan, plan.flow.getRootId(buffer));
  }
  unsigned laneNode(const FunctionPlan &plan, unsigned lane) const {
    return sharing.functionNodes[plan.function.index].lanes + lane;
  }
  unsigned parameterNode(const Callee &callee, unsigned number) const {
    return calleeNodes[callee.index] + number;
  }
  unsigned resultNode(const Callee &callee, unsigned number) const {
    return parameterNode(callee, callee.summary.parameters.size() + number);
  }

  void linkJunctions(const FunctionPlan &plan) {
    const Junctions &junctions = plan.flow.junctions;
    for (auto [id, root] : llvm::enumerate(plan.flow.roots)) {
      if (root.kind == Root::Kind::Merged)
        classes.unite(rootNode(plan, id), laneNode(plan, root.lane));
      for (Exit exit : root.exits)
        if (!exit.isFree())
          classes.unite(rootNode(plan, id), laneNode(plan, exit.lane));
    }
    for (const Junction &junction : junctions.junctions)
      for (unsigned lane : junction.getLanes()) {
        if (!isBuffer(junctions.getValue(
                junctions.transfers[junction.transfers.front()], lane)) ||
            isGivenAway(plan.function, junction, lane))
          continue;
        if (junction.kind == Junction::Kind::Payload)
          linkPayload(plan, lane, plan,
                      junction.op->getResult(1 + lane - junction.firstLane));
        else if (junction.kind == Junction::Kind::Return)
          linkReturn(plan, junction, lane);
      }
  }

  void linkReturn(const FunctionPlan &plan, const Junction &junction,
                  unsigned lane) {
    const Callee &callee = *plan.function.callee;
    if (!isa<async::FuncOp>(junction.op))
      return void(
          classes.unite(laneNode(plan, lane), resultNode(callee, lane)));
    // The results are the values, after a token if there is one.
    for (Callee::Call call : callee.calls)
      if (!call.caller->isSettled)
        linkPayload(plan, lane, *plans[call.caller->index],
                    call.op->getResults().take_back(junction.numLanes)[lane]);
  }

  /// A buffer can move through an async value to its one reader, unless a
  /// failure can keep that reader from running.
  void linkPayload(const FunctionPlan &sender, unsigned lane,
                   const FunctionPlan &receiver, Value handle) {
    Value buffer;
    if (!program.context.tasksMayFail &&
        sender.lanes[lane] == Ownership::owned())
      buffer = getSoleReceiver(handle, receiver.flow.graph);
    if (!buffer)
      return classes.mark(laneNode(sender, lane), Classes::Shared);
    paired.insert(buffer);
    classes.unite(laneNode(sender, lane), rootNode(receiver, buffer));
  }

  /// For each scope, in order, the points at which its task may end early.
  static DenseMap<unsigned, SmallVector<Point>>
  getFailurePoints(const FunctionPlan &plan) {
    const BufferFlow &flow = plan.flow;
    DenseMap<unsigned, SmallVector<Point>> points;
    for (Operation *failure : plan.function.failurePoints) {
      Operation *task = getEnclosingTask(failure);
      for (Operation *op = failure; op != task && op != plan.function.op;
           op = op->getParentOp())
        if (op == failure || !isSelection(op))
          points[flow.graph.getNodeAt(flow.graph.at(op)).scope].push_back(
              flow.graph.at(op));
    }
    for (auto &entry : points)
      llvm::sort(entry.second);
    return points;
  }

  static bool containsAny(const LiveRange &range, ArrayRef<Point> points) {
    return llvm::any_of(range.getSpans(), [&](std::pair<Point, Point> span) {
      const Point *next = llvm::lower_bound(points, span.first);
      return next != points.end() && *next <= span.second;
    });
  }

  /// Whether a task other than the one that defines `root` may free it.
  static bool isFreedElsewhere(const FunctionPlan &plan, RootId id) {
    const Root &root = plan.flow.roots[id];
    return llvm::any_of(plan.lifetimes[id].exits, [&](Exit exit) {
      if (!exit.isFree())
        return false;
      Operation *op = plan.flow.frees[exit.site].op;
      Operation *task = getEnclosingTask(op);
      return isa<async::CallOp>(op) ||
             (task &&
              (root.kind == Root::Kind::Parameter ||
               task != getEnclosingTask(
                           &Value(root.value).getParentBlock()->front())));
    });
  }

  /// A cell needs a stack, which an async.func does not have.
  static bool isUnworkable(const FunctionPlan &plan, RootId id) {
    return plan.owners[id].isOverBudget ||
           (plan.owners[id].needsCell() &&
            !plan.function.op->hasTrait<OpTrait::AutomaticAllocationScope>());
  }

  void visitRoots(const FunctionPlan &plan) {
    const BufferFlow &flow = plan.flow;
    auto failurePoints = getFailurePoints(plan);
    for (auto [id, root] : llvm::enumerate(flow.roots)) {
      unsigned node = rootNode(plan, id);
      for (RootId other :
           llvm::concat<const RootId>(root.borrowers, root.siblings))
        classes.unite(node, rootNode(plan, other));
      bool isParameter = root.kind == Root::Kind::Parameter;
      if (isParameter)
        classes.unite(
            node,
            parameterNode(*plan.function.callee,
                          cast<BlockArgument>(root.value).getArgNumber()));
      bool mayOwn = plan.getOwnership(id).mayOwn();
      auto failures =
          failurePoints.find(flow.graph.getNodeAt(root.definition).scope);
      // A failure skips the owner's free, or the wait for a borrower's task.
      bool isAtRisk = (mayOwn || !root.waits.empty()) &&
                      failures != failurePoints.end() &&
                      containsAny(plan.lifetimes[id].range, failures->second);
      bool isFreedByTask = isFreedElsewhere(plan, id);
      if (root.isShared || isAtRisk || isFreedByTask ||
          (isUnworkable(plan, id) && (mayOwn || isParameter)))
        classes.mark(node, Classes::Shared);
      if (mayOwn && (isAtRisk || isFreedByTask || !flow.isFreedByHand(root)))
        classes.mark(node, Classes::Heap);
      if (root.kind == Root::Kind::Loaded ||
          program.context.isContainer(root.value.getType()))
        classes.mark(node, Classes::Held);
      if (!program.context.storedTypes.empty())
        markViewedAsContainer(plan, root, node);
    }
  }

  /// memref.view can make a container of plain bytes.
  void markViewedAsContainer(const FunctionPlan &plan, const Root &root,
                             unsigned node) {
    for (Operation *user : root.users)
      for (Value result : user->getResults())
        if (program.context.isContainer(result.getType()) &&
            &plan.flow.getRoot(result) == &root)
          classes.mark(node, Classes::Held);
  }

  /// Whether the callee may do anything with an argument but use it for now.
  static bool isKept(const Callee &callee, unsigned number) {
    const CallSummary::Parameter &parameter = callee.summary.parameters[number];
    return parameter.freed != CallSummary::Freed::Never ||
           !parameter.untilResults.empty() ||
           isa<async::FuncOp>(callee.functions.front()->op) ||
           llvm::any_of(callee.summary.results, [&](const auto &result) {
             return !result.viewOf &&
                    llvm::is_contained(result.aliases, number);
           });
  }

  bool linkCall(const Callee &callee, Callee::Call call) {
    const FunctionPlan *plan = plans[call.caller->index].get();
    if (!plan || call.caller->isSettled)
      return false;
    bool changed = false;
    for (auto [number, argument] :
         llvm::enumerate(cast<CallOpInterface>(call.op).getArgOperands())) {
      unsigned node = parameterNode(callee, number);
      if (isBuffer(argument) &&
          (classes.isUnplanned(node) || isKept(callee, number)))
        changed |= classes.unite(node, rootNode(*plan, argument));
    }
    for (auto [number, value, result] :
         llvm::enumerate(call.op->getResults(), callee.summary.results)) {
      unsigned node = resultNode(callee, number);
      if (isBuffer(value) && !result.viewOf &&
          (classes.isUnplanned(node) || !result.aliases.empty() ||
           !result.siblings.empty()))
        changed |= classes.unite(node, rootNode(*plan, value));
    }
    return changed;
  }

  /// A callee that only borrows, or returns a new buffer, serves planned and
  /// counted callers alike. Any other has the regime of its callers.
  void linkCalls() {
    std::vector<Function *> order = program.getBottomUpOrder();
    for (bool changed = true; changed;) {
      changed = false;
      for (const Function *function : order)
        if (function == function->callee->functions.front())
          for (Callee::Call call : function->callee->calls)
            changed |= linkCall(*function->callee, call);
    }
  }

  Convention getConvention(const Callee &callee) {
    Convention convention;
    if (llvm::any_of(callee.functions, [](const Function *function) {
          return function->isExported || function->isSettled;
        }))
      return convention;
    bool isTask = isa<async::FuncOp>(callee.functions.front()->op);
    for (auto [number, parameter] :
         llvm::enumerate(callee.summary.parameters)) {
      Regime regime = classes.getRegime(parameterNode(callee, number));
      if (regime == Regime::Counted)
        convention.heldParameters.push_back(number);
      if (regime == Regime::Planned &&
          parameter.freed == CallSummary::Freed::Sometimes)
        convention.freedParameters.push_back(number);
    }
    for (auto [number, result] : llvm::enumerate(callee.summary.results)) {
      if (isTask || result.viewOf)
        continue;
      Regime regime = classes.getRegime(resultNode(callee, number));
      if (regime == Regime::Counted)
        convention.heldResults.push_back(number);
      if (regime == Regime::Planned && result.ownership.needsFlags())
        for (unsigned allocator : result.ownership.getAllocators())
          convention.flags.push_back({number, allocator});
    }
    return convention;
  }

  Sharing &sharing;
  const Program &program;
  const Plans &plans;
  Classes classes;
  /// Where the nodes of a callee start: parameters, then results.
  std::vector<unsigned> calleeNodes;
  /// The unwrapped buffers that move out of their async value.
  DenseSet<Value> paired;
};

Sharing::Sharing(const Program &program, const Plans &plans) {
  SharingSolver(*this, program, plans).run();
}

Regime Sharing::ofRoot(const Function &function, RootId id) const {
  return regimes[functionNodes[function.index].roots + id];
}

Regime Sharing::ofLane(const Function &function, unsigned lane) const {
  return regimes[functionNodes[function.index].lanes + lane];
}

} // namespace tenure
