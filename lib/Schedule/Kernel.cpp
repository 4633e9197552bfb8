#include "Schedule/Kernel.h"

#include "Polyhedral/Dependences.h"
#include "Polyhedral/Estimates.h"
#include "Schedule/Legality.h"
#include "Schedule/Pack.h"
#include "Schedule/Promote.h"
#include "Schedule/Runs.h"

namespace tenure::nest {

/// A multiple of the usual tile heights, so that a block leaves no remainder.
static constexpr int64_t rowQuantum = 24;
/// Rows that make packing a panel worth its while.
static constexpr double rowsPerPanel = 96;
/// Streams that a prefetcher follows at once.
static constexpr int64_t streamedRows = 8;
/// Steps in one tile, past which more copies only cost compile time.
static constexpr double maxTileSteps = 640;
static constexpr double longComputation = 30;

namespace {
/// How the loops of the band are arranged around the tile.
enum class Shape {
  /// Other free loops, rows, columns, serial loops.
  RowsOutside,
  /// Columns and their panels, then the loops that share those, serial loops.
  Packed,
  /// As Packed, and each block of rows first packs what all columns share.
  PackedTwice,
  /// Blocks of the first serial loop go outside the columns, so that a few rows
  /// of a large operand are walked in order.
  Streamed,
  /// The columns are the last serial loop, inside all free ones.
  AlongSerial,
};

class KernelPlanner {
public:
  KernelPlanner(Model &model, const SchedulePassOptions &target,
                const Node &root);

  Plan plan();

private:
  using Order = std::vector<Loop>;

  void tryShape(Shape shape, const Loop *columns, const Loop *rows);
  Order arrange(Shape shape, const Loop *columns, const Loop *rows,
                SmallVector<VarId> &rowVars);
  void arrangePacked(Order &order, const Loop *columns, const Loop *rows,
                     SmallVector<VarId> &rowVars);
  std::optional<Fragment> build(Order order, VarId columns);
  void chooseSizes(Fragment fragment, Loop &columns, Loop *rows, Shape shape);
  bool packRows(Fragment &fragment, VarId columns, VarId rows);
  Loop splitOffBlocks(Loop &loop, int64_t size);
  Loop getHeader(const Loop *loop) const;
  bool isWalkedInOrder(const Loop *loop) const;

  Model &model;
  const SchedulePassOptions &target;
  const Node &root;
  SmallVector<const Loop *, 6> band, free, serial;
  SmallVector<Site, 0> sites;
  /// The loop over blocks of rows in the last packed arrangement.
  std::optional<VarId> rowBlocks;
  int lanes = 1;
  /// The size of the body, and the part of it that is in long-running ops.
  double steps = 0, costlyWork = 0;
  Plan best;
};
} // namespace

KernelPlanner::KernelPlanner(Model &model, const SchedulePassOptions &target,
                             const Node &root)
    : model(model), target(target), root(root), band(getBand(root)),
      sites(getSites(root)) {
  // A declaration is about one trip of the loops outside, so it holds for the
  // band only if those are free too.
  for (const Loop *loop : band) {
    // A loop of one trip has no conflicts, yet gives no lane or row its own
    // target.
    bool movesEveryWrite = llvm::all_of(sites, [&](const Site &site) {
      return !site.isWrite || site.variesWith(model.space, loop->var);
    });
    bool isIndependent =
        movesEveryWrite && ((loop->isDeclaredParallel && serial.empty()) ||
                            isFree(model, sites, loop->var));
    (isIndependent ? free : serial).push_back(loop);
  }
  unsigned widest = 8;
  forEachStatement(root, [&](const Statement &statement) {
    steps += statement.steps.size();
    for (const Step &step : statement.steps) {
      costlyWork += estimateWork(step) > 8 ? estimateWork(step) : 0;
      if (step.type.isIntOrFloat())
        widest = std::max(widest, step.type.getIntOrFloatBitWidth());
      else if (step.kind != Step::Kind::Index)
        widest = std::max(widest, 64U);
    }
  });
  steps += costlyWork;
  lanes =
      std::min(target.vectorBits / llvm::PowerOf2Ceil(widest), uint64_t(32));
}

Loop KernelPlanner::getHeader(const Loop *loop) const {
  Loop header = copyHeader(*loop);
  header.isDeclaredParallel = llvm::is_contained(free, loop);
  return header;
}

/// Narrows `loop` to one block, and returns the loop over the blocks.
Loop KernelPlanner::splitOffBlocks(Loop &loop, int64_t size) {
  Space &space = model.space;
  Expr extent = loop.getExtent();
  Loop blocks =
      createLoop(space, 0, space.ceilDiv(extent, size), loop.location);
  blocks.isDeclaredParallel = loop.isDeclaredParallel;
  Expr done = Expr::of(blocks.var) * size;
  loop.lower = loop.lower + done;
  loop.upper = loop.lower + space.min(size, extent - done);
  return blocks;
}

void KernelPlanner::arrangePacked(Order &order, const Loop *columns,
                                  const Loop *rows,
                                  SmallVector<VarId> &rowVars) {
  const Space &space = model.space;
  auto isPanel = [&](const Site &site) {
    return !site.isWrite && site.variesWith(space, columns->var) &&
           !site.variesWith(space, rows->var) &&
           llvm::any_of(llvm::drop_end(site.path), [&](const Node *node) {
             return !llvm::is_contained(free, node->asLoop()) &&
                    site.variesWith(space, node->asLoop()->var);
           });
  };
  Order sharing;
  for (const Loop *loop : free)
    if (loop != columns && loop != rows)
      (llvm::any_of(sites,
                    [&](const Site &site) {
                      return isPanel(site) && site.variesWith(space, loop->var);
                    })
           ? order
           : sharing)
          .push_back(getHeader(loop));
  sharing.push_back(getHeader(rows));

  // What the rows read and write should stay in the cache from panel to panel.
  double rowCount = 1, bytes = 1;
  for (const Loop &loop : sharing) {
    rowVars.push_back(loop.var);
    rowCount *= estimateTrips(space, loop);
  }
  llvm::SmallDenseSet<ArrayId> counted;
  for (const Site &site : sites)
    if (site.variesWith(space, sharing.front().var) &&
        counted.insert(site.access->array).second)
      bytes += estimateFootprint(model, site);
  for (const Loop &loop : order)
    bytes /= estimateTrips(space, loop);
  double trips = estimateTrips(space, sharing.front());
  double blockCount = std::min(
      {bytes / (target.l2Bytes / 2.0), rowCount / rowsPerPanel, trips});
  rowBlocks.reset();
  if (blockCount >= 2) {
    auto size = int64_t(std::ceil(trips / std::floor(blockCount)));
    order.push_back(splitOffBlocks(
        sharing.front(),
        sharing.size() == 1 ? llvm::alignTo(size, rowQuantum) : size));
    rowBlocks = order.back().var;
  }
  order.push_back(getHeader(columns));
  llvm::move(sharing, std::back_inserter(order));
}

KernelPlanner::Order KernelPlanner::arrange(Shape shape, const Loop *columns,
                                            const Loop *rows,
                                            SmallVector<VarId> &rowVars) {
  Order order, inside;
  if (shape != Shape::AlongSerial)
    for (const Loop *loop : serial)
      inside.push_back(getHeader(loop));
  if (shape == Shape::Packed || shape == Shape::PackedTwice) {
    arrangePacked(order, columns, rows, rowVars);
  } else {
    for (const Loop *loop : shape == Shape::AlongSerial ? band : free)
      if (loop != columns && loop != rows)
        order.push_back(getHeader(loop));
    if (rows)
      order.push_back(getHeader(rows));
    if (shape == Shape::Streamed)
      order.push_back(splitOffBlocks(inside.front(), streamedRows));
    order.push_back(getHeader(columns));
  }
  llvm::move(inside, std::back_inserter(order));
  return order;
}

/// Nests the loops around the body of the band, unless a bound would come
/// before the loop that it depends on.
std::optional<Fragment> KernelPlanner::build(Order order, VarId columns) {
  for (auto [position, loop] : llvm::enumerate(order))
    for (const Loop &later : ArrayRef(order).drop_front(position))
      if (model.space.dependsOn(loop.lower, later.var) ||
          model.space.dependsOn(loop.upper, later.var))
        return std::nullopt;
  Fragment fragment = {band.back()->body, band.back()->locals};
  for (Loop &loop : llvm::reverse(order)) {
    loop.body = std::exchange(fragment.nodes, {});
    loop.locals = std::exchange(fragment.locals, {});
    fragment.nodes.push_back({std::move(loop)});
  }
  promoteToRegisters(model, fragment, [&](const Access &access) {
    return getWalk(model, access, columns) == Walk::Scattered;
  });
  return fragment;
}

static Node &findLoop(Fragment &fragment, VarId var) {
  Node *found = nullptr;
  for (Node &top : fragment.nodes)
    forEachNode(top, [&](Node &node) {
      if (node.asLoop() && node.asLoop()->var == var)
        found = &node;
    });
  return *found;
}

static bool prepend(Loop &loop, std::vector<Node> nodes) {
  loop.body.insert(loop.body.begin(), nodes.begin(), nodes.end());
  return !nodes.empty();
}

bool KernelPlanner::packRows(Fragment &fragment, VarId columns, VarId rows) {
  if (!rowBlocks)
    return false;
  Loop &blocks = *findLoop(fragment, *rowBlocks).asLoop();
  Fragment packs;
  for (Node &pack : packPanels(model, blocks, rows, columns)) {
    Plan plan = planKernel(model, target, pack);
    packs.append(plan.fragment.nodes.empty() ? Fragment{{std::move(pack)}}
                                             : std::move(plan.fragment));
  }
  llvm::append_range(blocks.locals, packs.locals);
  return prepend(blocks, std::move(packs.nodes));
}

void KernelPlanner::chooseSizes(Fragment fragment, Loop &columns, Loop *rows,
                                Shape shape) {
  bool hasInnerLoop = columns.hasInnerLoop();
  int registers = target.vectorRegisters;
  SmallVector<int> heights = {1};
  if (rows && hasInnerLoop)
    heights = llvm::to_vector(llvm::seq(2, registers / 2 + 1));
  else if (rows)
    heights = {std::max(lanes / 2, 2), lanes, 2 * lanes};
  double rowTrips = rows ? estimateTrips(model.space, *rows) : 1,
         columnTrips = estimateTrips(model.space, columns);

  double least = std::numeric_limits<double>::infinity();
  std::pair<int, int> chosen;
  auto mark = [&](int height, int width) {
    columns.copies = width;
    if (rows)
      rows->copies = height;
  };
  for (int width : {1, 2, 3, 4, 6, 8})
    for (int height : heights) {
      int count = height * width;
      if (height > rowTrips ||
          (width > 1 && (width - 1) * lanes >= columnTrips) ||
          (count > 1 &&
           count * steps > maxTileSteps * (hasInnerLoop ? 2 : 1)) ||
          (hasInnerLoop ? count > registers
                        : width == 3 || width > (rows ? 1 : 4)))
        continue;
      mark(height, width);
      // More code has to earn its keep; a stream gains less than it seems to.
      double cycles =
          estimateCycles(model, target, fragment.nodes) *
          (1 + (count + 2 * width) * (hasInnerLoop ? 0.002 : 0.006));
      if (!hasInnerLoop && shape != Shape::AlongSerial)
        cycles *= 1 + 0.08 * (width - 1);
      if (cycles < least)
        least = cycles, chosen = {height, width};
    }
  // Neighbouring vectors of a stencil share their loads.
  if (!rows && !hasInnerLoop && columnTrips >= 4 * lanes &&
      2 * steps <= maxTileSteps && isStencil(model, columns))
    chosen.second = std::max(chosen.second, 2);
  mark(chosen.first, chosen.second);
  // One trip of a long computation fills the core's window, so it would wait
  // for each result. Vectors of twice the width are split into interleaved
  // halves.
  if (!rows && !hasInnerLoop && shape != Shape::AlongSerial &&
      costlyWork > longComputation && columnTrips >= 8 * lanes) {
    columns.lanes *= 2;
    columns.copies = 1;
  }
  // A second panel is as large as a block of the operand, so it has to pay
  // well.
  best.consider({std::move(fragment), least},
                shape == Shape::PackedTwice ? 1.15 : 1.001);
}

void KernelPlanner::tryShape(Shape shape, const Loop *columns,
                             const Loop *rows) {
  SmallVector<VarId> rowVars;
  std::optional<Fragment> fragment =
      build(arrange(shape, columns, rows, rowVars), columns->var);
  if (!fragment)
    return;
  auto find = [&](const Loop *loop) {
    return loop ? findLoop(*fragment, loop->var).asLoop() : nullptr;
  };
  find(columns)->lanes = lanes;
  if (rows)
    find(rows)->copies = 2;
  if (!canEmitTiles(model, fragment->nodes) ||
      (shape == Shape::AlongSerial &&
       !canRunInVectors(model, findLoop(*fragment, columns->var))) ||
      (shape == Shape::PackedTwice &&
       !packRows(*fragment, columns->var, rows->var)) ||
      (!rowVars.empty() &&
       !prepend(*find(columns),
                packPanels(model, *find(columns), columns->var, rowVars))))
    return;
  Loop *columnLoop = find(columns), *rowLoop = find(rows);
  chooseSizes(std::move(*fragment), *columnLoop, rowLoop, shape);
}

bool KernelPlanner::isWalkedInOrder(const Loop *loop) const {
  return llvm::any_of(sites, [&](const Site &site) {
    return getWalk(model, *site.access, loop->var) == Walk::Unit;
  });
}

Plan KernelPlanner::plan() {
  if (lanes < 2)
    return {};
  bool isLeaf = !band.back()->hasInnerLoop();
  bool hasInnerLoop = !isLeaf || !serial.empty();
  for (const Loop *columns : llvm::reverse(free)) {
    if (columns != free.back() && !isWalkedInOrder(columns))
      continue;
    tryShape(Shape::RowsOutside, columns, nullptr);
    if (!serial.empty() &&
        estimateTrips(model.space, *serial.front()) > 2 * streamedRows)
      tryShape(Shape::Streamed, columns, nullptr);
    for (const Loop *rows : llvm::reverse(free)) {
      if (rows == columns || !(hasInnerLoop || isWalkedInOrder(rows)))
        continue;
      tryShape(Shape::RowsOutside, columns, rows);
      if (!hasInnerLoop)
        continue;
      tryShape(Shape::Packed, columns, rows);
      if (rowBlocks)
        tryShape(Shape::PackedTwice, columns, rows);
    }
  }
  if (isLeaf && !serial.empty()) {
    tryShape(Shape::AlongSerial, serial.back(), nullptr);
    for (const Loop *rows : llvm::reverse(free))
      tryShape(Shape::AlongSerial, serial.back(), rows);
  }
  if (!best.fragment.nodes.empty() && !root.guards.empty())
    for (Node &node : best.fragment.nodes)
      node.guards.insert(node.guards.begin(), root.guards.begin(),
                         root.guards.end());
  return std::move(best);
}

Plan planKernel(Model &model, const SchedulePassOptions &target,
                const Node &root) {
  return KernelPlanner(model, target, root).plan();
}

} // namespace tenure::nest
