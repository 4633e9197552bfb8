#include "Schedule/Runs.h"

#include "llvm/ADT/SmallSet.h"

namespace tenure::nest {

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

bool trailsAnotherLoad(const Loop &loop, const Access &access) {
  auto isAhead = [&](const Access &other) {
    SmallVector<int64_t> gaps;
    for (auto [from, to] : llvm::zip(access.subscripts, other.subscripts)) {
      Expr gap = to - from;
      if (!gap.isConstant())
        return false;
      gaps.push_back(gap.getConstant());
    }
    return gaps > SmallVector<int64_t>(gaps.size(), 0);
  };
  bool found = false;
  for (const Node &node : loop.body)
    forEachAccess(node, [&](const Access &other, bool isWrite) {
      found = found || (!isWrite && other.array == access.array &&
                        other.isAffine() && isAhead(other));
    });
  return found;
}

} // namespace tenure::nest
