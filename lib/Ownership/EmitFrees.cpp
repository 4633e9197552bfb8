#include "Analysis/Effects.h"
#include "Ownership/Emission.h"
#include "Ownership/ReleaseMerger.h"
#include "Report/Report.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// The block at whose start a variable for `value` can be made: outside
/// sequential loops, but inside anything that may run concurrently.
static Block *getFrame(Value value) {
  Region *region = value.getParentRegion();
  while (isSelection(region->getParentOp()) ||
         isSequentialLoop(region->getParentOp()))
    region = region->getParentRegion();
  return &region->front();
}

namespace {
class FreeEmitter {
public:
  explicit FreeEmitter(Emission &emission)
      : emission(emission), plan(emission.plan), flow(plan.flow),
        junctions(flow.junctions), builder(emission.builder),
        givers(junctions.transfers.size()), mergedRoots(flow.roots.size()) {
    for (const Transfer &transfer : junctions.transfers)
      if (junctions.of(transfer).kind != Junction::Kind::Return)
        for (Value buffer : llvm::make_filter_range(transfer.values, isBuffer))
          mergedRoots.set(flow.getRootId(buffer));
  }

  void run() {
    ReleaseMerger merger;
    for (auto [id, owner] : llvm::enumerate(plan.owners)) {
      if (!isTracked(id))
        continue;
      for (const Handover &handover : owner.handovers)
        givers[handover.transfer].push_back({id, &handover});
      auto points = owner.releases;
      merger.merge(points, flow.roots[id].value);
      for (const ReleasePoint &point : points)
        releases.push_back({RootId(id), point});
      if (owner.needsCell())
        createCells(id);
      // A second run may find that a buffer cannot move out of its async value.
      emission.needsMark |=
          flow.roots[id].exposure != CallSummary::Exposure::None ||
          flow.roots[id].kind == Root::Kind::Received;
    }
    addFlagLanes();
    // A select computes its flags in place, from those of earlier roots.
    for (const Junction &junction : junctions.junctions)
      if (junction.kind == Junction::Kind::Select)
        emitSelect(junction);
    for (const Junction &junction : junctions.junctions)
      if (junction.kind != Junction::Kind::Select)
        for (unsigned transfer : junction.transfers)
          emitTransfer(transfer);
    emitFreedResults();
    for (RootId id : llvm::seq<RootId>(flow.roots.size()))
      if (isTracked(id))
        emitWrittenFrees(id);
    // Last, since it splits edges.
    for (const Release &release : releases)
      emitRelease(release);
  }

private:
  /// For each allocator of some ownership, whether the buffer is owned.
  using Flags = llvm::SmallMapVector<unsigned, Condition, 1>;

  struct Release {
    RootId owner;
    ReleasePoint point;
    /// If set, these replace the owner's flags.
    std::optional<Flags> flags = std::nullopt;
  };

  bool isParameter(RootId id) const {
    return flow.roots[id].kind == Root::Kind::Parameter;
  }

  /// A parameter is tracked like an owner if callers ask whether it was freed.
  bool isTracked(RootId id) const {
    if (isParameter(id))
      return llvm::is_contained(
          emission.getOwnConvention().freedParameters,
          cast<BlockArgument>(flow.roots[id].value).getArgNumber());
    return emission.ofRoot(id) == Regime::Planned &&
           plan.getOwnership(id).mayOwn();
  }

  Ownership getOwnership(RootId id) const {
    return isParameter(id) ? Ownership::owned() : plan.getOwnership(id);
  }

  Condition getInitialFlag(RootId id, unsigned allocator) const {
    if (!getOwnership(id).needsFlags())
      return true;
    return emission.flags.at({flow.roots[id].value, allocator});
  }

  Flags readFlags(RootId id) {
    Flags flags;
    for (unsigned allocator : getOwnership(id).getAllocators()) {
      Value cell = cells.lookup({id, allocator});
      flags[allocator] = cell ? Condition(memref::LoadOp::create(builder, cell))
                              : getInitialFlag(id, allocator);
    }
    return flags;
  }

  /// `flags`, but only if `condition` holds.
  Flags restrict(Flags flags, Condition condition) {
    for (auto &entry : flags)
      entry.second = builder.both(entry.second, condition);
    return flags;
  }

  void createCells(RootId id) {
    Value value = flow.roots[id].value;
    emission.needsMark = true;
    builder.setLoc(value.getLoc());
    builder.setInsertionPointToStart(getFrame(value));
    for (unsigned allocator : getOwnership(id).getAllocators())
      cells[{id, allocator}] = memref::AllocaOp::create(
          builder, MemRefType::get({}, builder.getI1Type()));
  }

  SmallVector<unsigned, 2> getFlaggedAllocators(unsigned lane) const {
    if (!plan.lanes[lane].needsFlags() ||
        emission.ofLane(lane) != Regime::Planned)
      return {};
    return plan.lanes[lane].getAllocators();
  }

  static bool passesFlags(const Junction &junction) {
    return junction.kind == Junction::Kind::Branch ||
           junction.kind == Junction::Kind::Regions;
  }

  void addFlagLanes() {
    for (const Junction &junction :
         llvm::make_filter_range(junctions.junctions, passesFlags))
      for (unsigned lane : junction.getLanes())
        for (unsigned allocator : getFlaggedAllocators(lane)) {
          auto receivers = junction.getReceivers(lane);
          auto flags = emission.widener.addLane(junction, builder.getI1Type());
          for (auto [buffer, flag] : llvm::zip(receivers, flags))
            emission.flags[{buffer, allocator}] = Condition(flag);
          emission.needsMark = true;
          reportDone(Stage::Ownership, receivers.front().getLoc(), "flag",
                     "owned on some paths only, so a flag decides at run time");
        }
  }

  /// Of two buffers that both end at a select, the one not chosen is freed.
  bool emitSwap(const Junction &junction) {
    auto select = cast<arith::SelectOp>(junction.op);
    if (plan.lanes[junction.firstLane] != Ownership::owned() ||
        emission.ofLane(junction.firstLane) != Regime::Planned)
      return false;
    builder.moveAfter(junction.op);
    memref::DeallocOp::create(
        builder,
        arith::SelectOp::create(builder, select.getCondition(),
                                select.getFalseValue(), select.getTrueValue()));
    return emission.needsMark = true;
  }

  void emitSelect(const Junction &junction) {
    if (emitSwap(junction))
      return;
    auto select = cast<arith::SelectOp>(junction.op);
    Condition isFirst(select.getCondition());
    builder.moveBefore(select);
    std::array<Flags, 2> sides;
    for (auto [side, transfer] : llvm::enumerate(junction.transfers))
      for (auto [owner, handover] : givers[transfer]) {
        sides[side] = readFlags(owner);
        Condition isDropped = side == 0 ? builder.negate(isFirst) : isFirst;
        releases.push_back({owner, ReleasePoint::after(select),
                            restrict(sides[side], isDropped)});
      }
    for (unsigned allocator : getFlaggedAllocators(junction.firstLane))
      emission.flags[{select, allocator}] = builder.choose(
          isFirst.value, sides[0][allocator], sides[1][allocator]);
  }

  /// The flags that a transfer passes in each lane.
  SmallVector<Flags, 2> handOver(unsigned index) {
    const Transfer &transfer = junctions.transfers[index];
    const Junction &junction = junctions.of(transfer);
    SmallVector<Flags, 2> passed(junction.numLanes);
    for (auto [owner, handover] : givers[index]) {
      Flags left = readFlags(owner);
      for (unsigned lane : handover->lanes) {
        Condition isSame = handover->isDirect;
        if (!handover->isDirect)
          isSame = builder.isSameAllocation(flow.roots[owner].value,
                                            junctions.getValue(transfer, lane));
        for (auto [allocator, flag] : restrict(left, isSame)) {
          Condition &total = passed[lane - junction.firstLane][allocator];
          total = builder.either(total, flag);
        }
        left = restrict(left, builder.negate(isSame));
      }
      if (!handover->isDirect)
        releases.push_back(
            {owner, ReleasePoint::onEdge(transfer.op, transfer.exit), left});
    }
    return passed;
  }

  void emitTransfer(unsigned index) {
    const Transfer &transfer = junctions.transfers[index];
    const Junction &junction = junctions.of(transfer);
    builder.moveBefore(transfer.op);
    SmallVector<Flags, 2> passed = handOver(index);
    for (auto [lane, value, flags] :
         llvm::zip(junction.getLanes(), transfer.values, passed)) {
      if (passesFlags(junction)) {
        for (unsigned allocator : getFlaggedAllocators(lane))
          Widener::addOperand(transfer, builder.materialize(flags[allocator]));
      } else if (isBuffer(value) && emission.ofLane(lane) != Regime::Counted &&
                 isGivenAway(plan.function, junction, lane)) {
        Condition isOwned;
        for (auto &entry : flags)
          isOwned = builder.either(isOwned, entry.second);
        emission.giveAway(transfer, lane, isOwned);
      }
    }
    if (junction.kind == Junction::Kind::Return)
      for (auto [number, allocator] : emission.getOwnConvention().flags)
        Widener::addOperand(transfer,
                            builder.materialize(passed[number][allocator]));
  }

  void emitFreedResults() {
    FunctionOpInterface function = plan.function.op;
    for (unsigned number : emission.getOwnConvention().freedParameters)
      for (Block &block : function.getFunctionBody()) {
        if (!block.back().hasTrait<OpTrait::ReturnLike>())
          continue;
        builder.moveBefore(&block.back());
        Flags flags = readFlags(flow.getRootId(function.getArgument(number)));
        Widener::addOperand(&block.back(),
                            builder.materialize(builder.negate(flags[0])));
      }
  }

  /// Whether a written free hits the owner's buffer. Ends after the free, if
  /// anything can follow it.
  Condition isHit(RootId id, const WrittenFree &written) {
    builder.moveBefore(written.op);
    auto matches = llvm::map_to_vector(written.exits, [&](Exit exit) {
      return exit.isDirect
                 ? Condition(true)
                 : builder.isSameAllocation(flow.roots[id].value,
                                            flow.frees[exit.site].buffer);
    });
    if (written.op != &written.op->getBlock()->back())
      builder.moveAfter(written.op);
    Condition hit;
    for (auto [exit, match] : llvm::zip(written.exits, matches)) {
      const Free &free = flow.frees[exit.site];
      if (free.parameter)
        if (Value freed =
                emission.freedFlags.lookup({free.op, *free.parameter}))
          match = builder.both(match, Condition(freed));
      hit = builder.either(hit, match);
    }
    return hit;
  }

  void emitWrittenFrees(RootId id) {
    for (const WrittenFree &written : plan.owners[id].writtenFrees) {
      Condition hit = isHit(id, written);
      if (written.isLast) {
        if (!hit.is(true))
          free(id, restrict(readFlags(id), builder.negate(hit)));
        continue;
      }
      builder.when(hit, [&] {
        for (unsigned allocator : getOwnership(id).getAllocators())
          memref::StoreOp::create(builder, builder.materialize(false),
                                  cells.at({id, allocator}));
      });
    }
    for (unsigned allocator : getOwnership(id).getAllocators())
      if (Value cell = cells.lookup({id, allocator}))
        initializeCell(cell, id, allocator);
  }

  void initializeCell(Value cell, RootId id, unsigned allocator) {
    Value value = flow.roots[id].value;
    bool startsFrame = isa<BlockArgument>(value) &&
                       value.getParentBlock() == cell.getParentBlock();
    builder.moveAfter(startsFrame ? cell : value);
    memref::StoreOp::create(
        builder, builder.materialize(getInitialFlag(id, allocator)), cell);
  }

  /// Whether the buffer goes by another name too. A second run could not tell
  /// which name owns it, or that a name which outlives the free is never used.
  bool hasOtherNames(RootId id) const {
    const Root &root = flow.roots[id];
    return root.kind == Root::Kind::Merged || !root.borrowers.empty() ||
           mergedRoots.test(id);
  }

  void free(RootId id, const Flags &flags) {
    Value buffer = flow.roots[id].value;
    for (auto [allocator, flag] : flags) {
      // A custom free may not declare its effect.
      emission.needsMark |= flag.value || allocator != 0 || hasOtherNames(id);
      builder.when(flag, [&] {
        emission.allocators.buildFree(
            builder, allocator,
            getOwnership(id).mayBeView() ? builder.getBase(buffer) : buffer,
            flow.roots[id].kind == Root::Kind::Allocated);
      });
    }
  }

  void emitRelease(const Release &release) {
    Value buffer = flow.roots[release.owner].value;
    const ReleasePoint &point = release.point;
    if (point.kind == ReleasePoint::Kind::Edge && !isSelection(point.op) &&
        point.op->getNumSuccessors() == 0 && point.op->getNumRegions() != 0 &&
        plan.lifetimes[release.owner].range.isLiveAfter(point.op)) {
      emitWarning(buffer.getLoc())
          << "this buffer is never freed: nothing can follow its last use";
      return;
    }
    inserter.setInsertionPoint(builder, point);
    builder.setLoc(buffer.getLoc());
    free(release.owner,
         release.flags ? *release.flags : readFlags(release.owner));
    reportDone(Stage::Ownership, buffer.getLoc(), "free",
               "freed after its last use");
  }

  Emission &emission;
  const FunctionPlan &plan;
  const BufferFlow &flow;
  const Junctions &junctions;
  BufferBuilder &builder;
  /// By transfer, the owners that hand their buffer over there.
  std::vector<SmallVector<std::pair<RootId, const Handover *>, 1>> givers;
  /// The roots that are passed to a junction within the function.
  BitVector mergedRoots;
  /// By root and allocator.
  DenseMap<std::pair<RootId, unsigned>, Value> cells;
  SmallVector<Release, 0> releases;
  ReleaseInserter inserter;
};
} // namespace

void emitFrees(Emission &emission) { FreeEmitter(emission).run(); }

} // namespace tenure
