#include "Schedule/Cycles.h"

#include "Polyhedral/Estimates.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tenure::nest {

// A current out-of-order core, in round numbers.
static constexpr double issueWidth = 5, arithmeticUnits = 4, loadUnits = 2;
static constexpr double latency = 4, loopOverhead = 3, loopSetup = 4;
/// LLVM unrolls a loop of this many trips.
static constexpr int64_t unrolledTrips = 4;
/// Lines that the prefetcher cannot foresee take this many times as long.
static constexpr double jumpPenalty = 3;
/// Shuffles for each vector of a transposed block.
static constexpr double transposeWork = 4;

static bool isUnrolled(const Loop *loop) {
  return !loop || (loop->getExtent().isConstant() &&
                   loop->getExtent().getConstant() <= unrolledTrips);
}

double getCyclesPerByte(const SchedulePassOptions &target, double bytes) {
  return bytes <= target.l1Bytes   ? 0
         : bytes <= target.l2Bytes ? 1.0 / 48
                                   : 1.0 / 16;
}

namespace {
/// What the statements directly in one loop need for one tile.
struct Demand {
  double arithmetic = 0, loads = 0, stores = 0, memoryCycles = 0, chain = 0;
  /// Vectors that live through the whole loop, and those shared within a trip.
  int temporaries = 2, invariants = 0, accumulators = 0, sharedByRows = 0,
      sharedByColumns = 0;
};

class Estimator {
public:
  Estimator(const Model &model, const SchedulePassOptions &target)
      : model(model), target(target) {}

  double estimateBody(ArrayRef<Node> nodes, const Loop *owner,
                      const Tile &tile);

private:
  double estimateLoop(const Loop &loop, const Tile &outer);
  void addStatement(const Statement &statement, const Loop *owner,
                    const Tile &tile, Demand &demand);
  void addAccess(const Access &access, bool isWrite,
                 ArrayRef<Variation> variations, const Loop *owner,
                 const Tile &tile, Demand &demand);

  const Model &model;
  const SchedulePassOptions &target;
  /// Every loop between the innermost tiled one and here will be unrolled, so
  /// that the work of several tiles overlaps.
  bool isStraight = false;
};
} // namespace

void Estimator::addAccess(const Access &access, bool isWrite,
                          ArrayRef<Variation> variations, const Loop *owner,
                          const Tile &tile, Demand &demand) {
  const Array &array = model.arrays[access.array];
  if (array.isRegister())
    return;
  Variation variation = tile.getVariation(model.space, access, variations);
  double count = tile.getCount(variation);
  Walk columnWalk = tile.getColumnWalk(model, access, variations);
  double moves = 1, shuffles = 0;
  if (columnWalk == Walk::Scattered) {
    int64_t stride = isWrite ? 0 : std::abs(tile.getShortStride(model, access));
    bool isBlock = !isWrite && tile.readsAcross(model, access);
    moves = stride ? stride : isBlock ? 1 : tile.lanes;
    shuffles = isBlock && !stride ? transposeWork : 2 * moves;
  }
  (isWrite ? demand.stores : demand.loads) += count * moves;
  demand.arithmetic += count * shuffles;
  if (!isWrite && variation.byRow != variation.byColumn)
    (variation.byRow ? demand.sharedByColumns : demand.sharedByRows) += count;

  Walk walk = owner ? getWalk(model, access, owner->var) : Walk::Still;
  if (walk == Walk::Still)
    return;
  double elements = count * (variation.byColumn ? tile.lanes : 1);
  double bytes = elements * array.getElementBytes();
  if (std::optional<int64_t> stride = getStride(model, access, owner->var);
      walk == Walk::Scattered &&
      (!stride ||
       double(std::abs(*stride) * array.getElementBytes()) > cacheLineBytes)) {
    double run = columnWalk == Walk::Unit ? tile.columns * tile.lanes
                 : tile.rowLoop &&
                         getWalk(model, access, tile.rowLoop->var) == Walk::Unit
                     ? tile.rows
                     : 1;
    bytes = std::max(bytes, elements / run * cacheLineBytes) * jumpPenalty;
    // A few rows are walked again by the next tile, which the prefetcher sees.
    if (estimateTrips(model.space, *owner) <= 8)
      bytes = elements * array.getElementBytes();
  }
  double instances =
      tile.locals.lookup(access.array).byColumn ? tile.lanes * tile.columns : 1;
  demand.memoryCycles +=
      bytes *
      getCyclesPerByte(target, instances * estimateBytes(model, access.array));
}

/// The cycles from reading what the trip before has stored to the next store.
static double getRecurrenceLatency(const Space &space,
                                   const Statement &statement, VarId var) {
  Access previous = statement.getTarget();
  for (Expr &subscript : previous.subscripts)
    subscript = subscript - space.getSlope(subscript, var).value_or(0);
  if (previous == statement.getTarget())
    return 0;
  SmallVector<double> ready;
  for (const Step &step : statement.steps) {
    double time =
        step.kind == Step::Kind::Load && step.access == previous ? latency : 0;
    for (int operand : step.operands)
      if (ready[operand] > 0)
        time = std::max(time, ready[operand] + latency + estimateWork(step));
    ready.push_back(time);
  }
  return ready[statement.operands[0]];
}

void Estimator::addStatement(const Statement &statement, const Loop *owner,
                             const Tile &tile, Demand &demand) {
  SmallVector<Variation> variations =
      tile.getVariations(model.space, statement);
  if (!statement.isStore())
    return;
  SmallVector<bool> isSerial = findSerialSteps(statement);
  bool isReduction = tile.isReduction(model, statement);
  bool isOrdered = isReduction && !getAssociativeOp(statement);
  bool isTransposed = tile.rows % tile.lanes == 0;
  double serialWork = 0;
  for (auto [step, variation, serial] :
       llvm::zip(statement.steps, variations, isSerial)) {
    if (step.kind == Step::Kind::Load)
      addAccess(step.access, false, variations, owner, tile, demand);
    double work = step.kind == Step::Kind::Index ? 1 : estimateWork(step);
    serialWork += serial ? work : 0;
    if (work > 1)
      demand.temporaries = 6;
    demand.invariants += step.kind == Step::Kind::Outer;
    if (serial && isOrdered)
      work = isTransposed ? work + transposeWork / 2 : (work + 1) * tile.lanes;
    demand.arithmetic += work * tile.getCount(variation);
  }
  const Access &write = statement.getTarget();
  addAccess(write, true, variations, owner, tile, demand);

  if (owner && !owner->isDeclaredParallel && owner->lanes == 1)
    demand.chain = std::max(
        demand.chain, getRecurrenceLatency(model.space, statement, owner->var));

  // What one trip hands to the next, in a register or in one place in memory.
  if (!owner || serialWork == 0 ||
      llvm::is_contained(owner->locals, write.array) ||
      getWalk(model, write, owner->var) != Walk::Still)
    return;
  double links = isOrdered ? tile.lanes * tile.columns : 1;
  if (!isStraight)
    demand.chain = std::max(demand.chain, latency * serialWork * links);
  demand.accumulators +=
      isOrdered ? 1 : tile.getCount(variations[statement.operands[0]]);
}

double Estimator::estimateBody(ArrayRef<Node> nodes, const Loop *owner,
                               const Tile &tile) {
  Demand demand;
  double inner = 0;
  for (const Node &node : nodes) {
    if (const Loop *loop = node.asLoop())
      inner += estimateLoop(*loop, tile);
    else
      addStatement(*node.asStatement(), owner, tile, demand);
  }
  // Of what rows and columns share, one side stays in registers while the other
  // passes through one; a product needs one more.
  int needed = demand.accumulators + demand.invariants +
               std::min(demand.sharedByRows, demand.sharedByColumns) +
               demand.temporaries;
  if (int spilled = needed - int(target.vectorRegisters);
      spilled > 0 && demand.accumulators) {
    demand.loads += 3 * spilled;
    demand.stores += 3 * spilled;
  }
  double slots = demand.arithmetic + demand.loads + demand.stores +
                 (isUnrolled(owner) ? 0 : loopOverhead);
  double busy =
      std::max({slots / issueWidth, demand.arithmetic / arithmeticUnits,
                demand.loads / loadUnits, demand.stores, demand.chain});
  // Waiting for memory mostly overlaps with work.
  return inner + std::max(busy, demand.memoryCycles) +
         std::min(busy, demand.memoryCycles) / 4;
}

double Estimator::estimateLoop(const Loop &loop, const Tile &outer) {
  bool isTiled = loop.lanes * loop.copies > 1;
  llvm::SaveAndRestore straight(isStraight,
                                isTiled ? loop.hasInnerLoop()
                                        : isStraight && isUnrolled(&loop));
  double setup = isUnrolled(&loop) ? 0 : loopSetup;
  auto estimateTile = [&](int count) {
    Tile tile = outer;
    tile.enter(loop, count);
    return estimateBody(loop.body, &loop, tile);
  };
  double trips = estimateTrips(model.space, loop);
  int size = loop.lanes * loop.copies;
  double whole = std::floor(trips / size), rest = trips - whole * size;
  double cycles = setup + (whole > 0 ? whole * estimateTile(loop.copies) : 0);
  if (size == 1)
    return cycles;
  if (loop.getExtent().isConstant())
    return rest > 0
               ? cycles + estimateTile(std::ceil(rest / loop.lanes)) + loopSetup
               : cycles;
  // A guessed size says nothing about what is left over: take the average.
  if (!getMostTrips(model.space, loop))
    return trips / size * estimateTile(loop.copies) + loopSetup +
           loop.copies / 2.0 * estimateTile(1);
  return cycles + std::ceil(rest / loop.lanes) * estimateTile(1);
}

double estimateCycles(const Model &model, const SchedulePassOptions &target,
                      ArrayRef<Node> nodes) {
  return Estimator(model, target).estimateBody(nodes, nullptr, Tile());
}

} // namespace tenure::nest
