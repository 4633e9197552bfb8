#include "Schedule/Runs.h"

#include "llvm/ADT/SmallSet.h"

namespace tenure::nest {

static constexpr int64_t widestWindow = 7;
static constexpr size_t mostUnrolledStatements = 64;

/// The elements from `from` to `to`, if every trip over `var` has that gap.
static std::optional<int64_t> getGap(const Model &model, const Access &from,
                                     const Access &to, VarId var) {
  if (from.array != to.array || !to.isAffine())
    return std::nullopt;
  Expr gap = to.subscripts.back() - from.subscripts.back();
  if (crossesRows(model.space, from, var)) {
    std::optional<Expr> index = getRowMajorIndex(model, to);
    if (!index)
      return std::nullopt;
    gap = *index - *getRowMajorIndex(model, from);
  } else if (ArrayRef(from.subscripts).drop_back() !=
             ArrayRef(to.subscripts).drop_back()) {
    return std::nullopt;
  }
  return gap.isConstant() ? std::optional(gap.getConstant()) : std::nullopt;
}

Run findRun(const Model &model, const Tile &tile, const Statement &statement,
            const Access &access) {
  Run run;
  llvm::SmallSet<int64_t, 8> gaps;
  auto add = [&](const Statement &reader) {
    for (const Step &step : reader.steps) {
      if (step.kind != Step::Kind::Load)
        continue;
      std::optional<int64_t> gap =
          getGap(model, access, step.access, tile.columnLoop->var);
      if (gap && std::abs(*gap) < tile.lanes && gaps.insert(*gap).second)
        run = {std::min(run.low, *gap), std::max(run.high, *gap),
               int(gaps.size())};
    }
  };
  add(statement);
  for (const Node &node : tile.columnLoop->body)
    if (node.asStatement() && node.guards.empty())
      add(*node.asStatement());
  return run;
}

bool isStencil(const Model &model, const Loop &loop) {
  llvm::SmallDenseMap<ArrayId, const Access *> firstReads;
  bool found = false;
  for (const Node &node : loop.body)
    forEachAccess(node, [&](const Access &access, bool isWrite) {
      if (!found && !isWrite && getWalk(model, access, loop.var) == Walk::Unit)
        found = *firstReads.try_emplace(access.array, &access).first->second !=
                access;
    });
  return found;
}

/// The statements of `nodes` once unrolled, if all loops there are short.
static std::optional<size_t> countUnrolled(const Model &model,
                                           ArrayRef<Node> nodes) {
  size_t count = 0;
  for (const Node &node : nodes) {
    const Loop *loop = node.asLoop();
    if (!loop) {
      ++count;
      continue;
    }
    Expr extent = loop->getExtent();
    if (!node.guards.empty() ||
        llvm::any_of(
            loop->locals,
            [&](ArrayId local) { return !model.arrays[local].isRegister(); }) ||
        !extent.isConstant() || extent.getConstant() < 1 ||
        extent.getConstant() > widestWindow)
      return std::nullopt;
    std::optional<size_t> inner = countUnrolled(model, loop->body);
    if (!inner)
      return std::nullopt;
    count += *inner * extent.getConstant();
  }
  return count <= mostUnrolledStatements ? std::optional(count) : std::nullopt;
}

static void unroll(Model &model, Node node, Loop &parent) {
  const Loop *loop = node.asLoop();
  if (!loop)
    return parent.body.push_back(std::move(node));
  for (ArrayId local : loop->locals)
    if (!llvm::is_contained(parent.locals, local))
      parent.locals.push_back(local);
  for (int64_t trip : llvm::seq(loop->getExtent().getConstant()))
    for (Node child : loop->body) {
      substitute(model, child, loop->var, loop->lower + trip);
      unroll(model, std::move(child), parent);
    }
}

static bool readsWindow(const Model &model, const Node &node) {
  return llvm::any_of(getSites(node), [&](const Site &site) {
    auto isShort = [&](const Node *around) {
      std::optional<int64_t> stride =
          getStride(model, *site.access, around->asLoop()->var);
      return stride == 1 || stride == 2;
    };
    return !site.isWrite && site.path.size() > 2 && isShort(&node) &&
           isShort(site.path.end()[-2]);
  });
}

void unrollWindows(Model &model, Node &node) {
  Loop *loop = node.asLoop();
  if (!loop || !loop->hasInnerLoop())
    return;
  if (countUnrolled(model, loop->body) && readsWindow(model, node))
    for (Node &child : std::exchange(loop->body, {}))
      unroll(model, std::move(child), *loop);
  for (Node &child : loop->body)
    unrollWindows(model, child);
}

void alignWindows(Model &model) {
  constexpr int64_t lineBytes = 64, longRow = 4;
  for (auto [id, array] : llvm::enumerate(model.arrays)) {
    if (!array.isWindow || !array.isLocal || array.shape.size() < 2 ||
        !isVectorElement(array.elementType))
      continue;
    int64_t line = lineBytes / array.getElementBytes();
    if (model.space.getTypical(array.shape.back()) < longRow * line)
      continue;
    model.retireBuffer(id);
    array.shape.back() = model.space.ceilDiv(array.shape.back(), line) * line;
  }
}

} // namespace tenure::nest
