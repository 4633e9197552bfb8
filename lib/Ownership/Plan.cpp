#include "Ownership/Plan.h"

#include "Analysis/Effects.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenure {

static Value stripCasts(Value buffer) {
  while (auto cast = buffer.getDefiningOp<memref::CastOp>())
    buffer = cast.getSource();
  return buffer;
}

/// The op or block that a junction belongs to. The two junctions of an
/// scf.while share one.
static const void *getSite(const Junction &junction) {
  return junction.op ? static_cast<const void *>(junction.op)
                     : junction.blocks.front();
}

class Planner {
public:
  Planner(FunctionPlan &plan, const Program &program, Allocators &allocators)
      : plan(plan), flow(plan.flow), junctions(flow.junctions),
        program(program), allocators(allocators) {}

  void run() {
    plan.owners.resize(flow.roots.size());
    plan.siblings.resize(junctions.getNumLanes());
    for (auto [id, root] : llvm::enumerate(flow.roots)) {
      plan.origins.push_back(getOrigin(root));
      if (isOwner(id))
        worklist.insert(id);
      else if (root.kind == Root::Kind::Parameter)
        planWrittenFrees(id, plan.lifetimes[id]);
    }
    solve();
    if (findBorrowingSites())
      solve();
  }

private:
  Ownership getOrigin(const Root &root) {
    if (plan.function.isSettled)
      return root.value.getDefiningOp<memref::AllocOp>() &&
                     root.exits.empty() && root.kind == Root::Kind::Allocated &&
                     root.borrowers.empty() && !root.isShared
                 ? Ownership::owned()
                 : Ownership::unowned();
    if (root.kind == Root::Kind::Allocated)
      return allocators.getOwnership(root.value);
    if (root.kind == Root::Kind::Received)
      return Ownership::owned();
    if (root.kind != Root::Kind::Returned)
      return Ownership::unowned();
    auto result = cast<OpResult>(root.value);
    return program.getCallee(result.getOwner())
        ->summary.results[result.getResultNumber()]
        .ownership;
  }

  bool isOwner(RootId id) const {
    const Root &root = flow.roots[id];
    bool isMerge = root.kind == Root::Kind::Merged && !plan.function.isSettled;
    return (isMerge || plan.origins[id] != Ownership::unowned()) &&
           !flow.isFreedByHand(root);
  }

  void solve() {
    while (!worklist.empty())
      planOwner(worklist.pop_back_val());
    solveLattice();
  }

  const Transfer &getTransfer(Exit exit) const {
    return junctions.transfers[exit.site];
  }

  bool isLiveBeyond(const LiveRange &range, const Transfer &transfer) const {
    return transfer.op->hasTrait<OpTrait::IsTerminator>()
               ? range.isLiveOnEdge(transfer.op, transfer.exit)
               : range.isLiveAfter(transfer.op);
  }

  void lendToSiblings(const Root &root, Lifetimes::Builder &builder) const {
    for (RootId sibling : root.siblings)
      builder.lendTo(sibling);
    if (root.kind != Root::Kind::Merged)
      return;
    for (unsigned lane : plan.siblings[root.lane])
      for (Value receiver : junctions.ofLane(lane).getReceivers(lane))
        if (flow.getRoot(receiver).definition == root.definition)
          builder.lendTo(flow.getRootId(receiver));
  }

  void planOwner(RootId id) {
    const Root &root = flow.roots[id];
    plan.owners[id] = {};
    if (root.exits.empty() && root.siblings.empty() &&
        root.kind != Root::Kind::Merged)
      return planExits(id, plan.lifetimes[id]);

    Lifetimes::Builder builder(plan.lifetimes, root);
    lendToSiblings(root, builder);
    SmallVector<Exit> moves;
    for (auto [index, exit] : llvm::enumerate(root.exits)) {
      auto isTwin = [&](size_t other) {
        return other < root.exits.size() && !root.exits[other].isFree() &&
               root.exits[other].site == exit.site;
      };
      if (plan.lifetimes.canLend(root, exit) && !isTwin(index - 1) &&
          !isTwin(index + 1) && mayMoveInto(junctions.ofLane(exit.lane)))
        moves.push_back(exit);
      else
        builder.follow(exit);
    }
    // Lending to one junction may leave the owner alive at another.
    std::reverse(moves.begin(), moves.end());
    for (size_t before = 0; before != moves.size();) {
      before = moves.size();
      llvm::erase_if(moves, [&](Exit exit) {
        bool lends = isLiveBeyond(builder.getRange(), getTransfer(exit));
        if (lends)
          builder.follow(exit);
        return lends;
      });
    }
    for (Exit exit : moves)
      plan.owners[id].handovers.push_back({exit.site, {exit.lane}, true});
    planExits(id, builder.finish());
  }

  bool mayMoveInto(const Junction &junction) const {
    return junction.kind != Junction::Kind::Payload &&
           !borrowingSites.contains(getSite(junction));
  }

  void addSibling(unsigned owner, unsigned borrower) {
    if (llvm::is_contained(plan.siblings[owner], borrower))
      return;
    plan.siblings[owner].push_back(borrower);
    for (Value receiver : junctions.ofLane(owner).getReceivers(owner))
      if (isOwner(flow.getRootId(receiver)))
        worklist.insert(flow.getRootId(receiver));
  }

  /// `exits` are the lanes of one transfer through which the buffer may leave.
  Handover planForcedHandover(ArrayRef<Exit> exits) {
    const Exit *direct =
        llvm::find_if(exits, [](Exit exit) { return exit.isDirect; });
    Handover handover{exits.front().site, {}, direct != exits.end()};
    for (const Exit &exit : exits) {
      if (handover.isDirect && &exit != direct) {
        addSibling(direct->lane, exit.lane);
        continue;
      }
      for (unsigned earlier : handover.lanes)
        addSibling(earlier, exit.lane);
      handover.lanes.push_back(exit.lane);
    }
    return handover;
  }

  void planWrittenFrees(RootId id, const Lifetime &lifetime) {
    llvm::SmallMapVector<Operation *, SmallVector<Exit, 1>, 2> byOp;
    for (Exit exit : lifetime.exits)
      if (exit.isFree())
        byOp[flow.frees[exit.site].op].push_back(exit);
    bool isParameter = flow.roots[id].kind == Root::Kind::Parameter;
    for (auto &[op, exits] : byOp)
      plan.owners[id].writtenFrees.push_back(
          {op, exits,
           !isParameter && !lifetime.range.isLiveAfter(op) &&
               op != &op->getBlock()->back()});
    plan.owners[id].isOverBudget = lifetime.isTruncated;
  }

  void planExits(RootId id, const Lifetime &lifetime) {
    OwnerPlan &owner = plan.owners[id];
    planWrittenFrees(id, lifetime);
    auto forced = llvm::filter_to_vector<2>(
        lifetime.exits, [](Exit exit) { return !exit.isFree(); });
    for (ArrayRef<Exit> rest = forced; !rest.empty();) {
      ArrayRef<Exit> same = rest.take_while(
          [&](Exit exit) { return exit.site == rest.front().site; });
      owner.handovers.push_back(planForcedHandover(same));
      rest = rest.drop_front(same.size());
    }

    llvm::SmallDenseSet<std::pair<Operation *, unsigned>> ends;
    for (const Handover &handover : owner.handovers) {
      const Transfer &transfer = junctions.transfers[handover.transfer];
      ends.insert({transfer.op,
                   transfer.op->getNumSuccessors() != 0 ? transfer.exit : 0});
    }
    for (const WrittenFree &free : owner.writtenFrees)
      if (free.isLast)
        ends.insert({free.op, 0});
    owner.releases =
        lifetime.range.getReleasePoints([&](const ReleasePoint &point) {
          return ends.contains({point.op, point.exit});
        });
  }

  void solveLattice() {
    plan.lanes.assign(junctions.getNumLanes(), Ownership());
    std::vector<unsigned> directCounts(junctions.getNumLanes());
    SetVector<RootId> pending;
    for (auto [id, owner] : llvm::enumerate(plan.owners)) {
      for (const Handover &handover : owner.handovers)
        directCounts[handover.lanes.front()] += handover.isDirect;
      if (!owner.handovers.empty())
        pending.insert(id);
    }
    for (auto [lane, count] : llvm::enumerate(directCounts))
      if (count < junctions.ofLane(lane).transfers.size())
        plan.lanes[lane] = Ownership::unowned();

    while (!pending.empty()) {
      RootId id = pending.pop_back_val();
      Ownership given = plan.getOwnership(id);
      if (plan.owners[id].needsCell())
        given.join(Ownership::unowned());
      for (const Handover &handover : plan.owners[id].handovers)
        for (unsigned lane : handover.lanes) {
          Value value =
              junctions.getValue(junctions.transfers[handover.transfer], lane);
          bool isBase = stripCasts(value) == flow.roots[id].value;
          if (plan.lanes[lane].join(isBase ? given : given.asView()))
            for (Value receiver : junctions.ofLane(lane).getReceivers(lane))
              pending.insert(flow.getRootId(receiver));
        }
    }
  }

  /// Where moving buffers in would only cost flags, and no buffer has to move
  /// in or out, the receivers borrow instead. A flagged merge is still moved,
  /// or a chain of them would keep all its buffers to the end.
  bool findBorrowingSites() {
    DenseSet<const void *> flagged, mustOwn;
    for (auto [lane, ownership] : llvm::enumerate(plan.lanes))
      if (ownership.needsFlags())
        flagged.insert(getSite(junctions.ofLane(lane)));
    if (flagged.empty())
      return false;
    for (auto [id, root] : llvm::enumerate(flow.roots)) {
      const void *home = root.kind == Root::Kind::Merged
                             ? getSite(junctions.ofLane(root.lane))
                             : nullptr;
      for (Exit exit : plan.lifetimes[id].exits)
        if (exit.isFree() || getSite(junctions.ofLane(exit.lane)) != home)
          mustOwn.insert(home);
      for (const Handover &handover : plan.owners[id].handovers) {
        const Junction &junction = junctions.ofLane(handover.lanes.front());
        if (getSite(junction) != home && (root.definition >= junction.horizon ||
                                          plan.getOwnership(id).needsFlags()))
          mustOwn.insert(getSite(junction));
      }
    }
    for (auto [id, owner] : llvm::enumerate(plan.owners))
      for (const Handover &handover : owner.handovers) {
        const void *site = getSite(junctions.ofLane(handover.lanes.front()));
        if (flagged.contains(site) && !mustOwn.contains(site)) {
          borrowingSites.insert(site);
          worklist.insert(id);
        }
      }
    return !borrowingSites.empty();
  }

  FunctionPlan &plan;
  const BufferFlow &flow;
  const Junctions &junctions;
  const Program &program;
  Allocators &allocators;
  llvm::SmallSetVector<RootId, 8> worklist;
  DenseSet<const void *> borrowingSites;
};

FunctionPlan::FunctionPlan(const Function &function, const Program &program,
                           Allocators &allocators)
    : function(function), flow(function.op, program.context), lifetimes(flow) {
  Planner(*this, program, allocators).run();
}

const Junction *FunctionPlan::getReturn() const {
  ArrayRef<Junction> all = flow.junctions.junctions;
  return !all.empty() && all.front().kind == Junction::Kind::Return
             ? &all.front()
             : nullptr;
}

} // namespace tenure
