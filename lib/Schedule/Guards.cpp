#include "Schedule/Guards.h"

#include "Polyhedral/Estimates.h"

namespace tenure::nest {

static bool isBound(const Space &space, const Expr &guard, VarId var) {
  return std::abs(space.getSlope(guard, var).value_or(0)) == 1;
}

static void narrow(Space &space, VarId var, const Expr &guard, Expr &lower,
                   Expr &upper) {
  if (guard.getFactor(var) > 0)
    lower = space.max(lower, Expr::of(var) - guard);
  else
    upper = space.min(upper, Expr::of(var) + guard + 1);
}

void absorbGuards(Space &space, Loop &loop) {
  if (loop.body.empty() || loop.warmUp)
    return;
  for (const Expr &guard : llvm::to_vector(loop.body.front().guards)) {
    if (!isBound(space, guard, loop.var) ||
        !llvm::all_of(loop.body, [&](const Node &child) {
          return llvm::is_contained(child.guards, guard);
        }))
      continue;
    narrow(space, loop.var, guard, loop.lower, loop.upper);
    for (Node &child : loop.body)
      llvm::erase(child.guards, guard);
  }
}

static void appendParts(Model &model, Node node, int splitsLeft,
                        std::vector<Node> &parts) {
  Space &space = model.space;
  Loop &loop = *node.asLoop();
  absorbGuards(space, loop);
  Node middle = node;
  Expr lower = loop.lower, upper = loop.upper;
  bool hasBound = false;
  llvm::erase_if(middle.asLoop()->body, [&](Node &child) {
    // Assume what holds in the middle trip.
    auto bounds = llvm::filter_to_vector(child.guards, [&](const Expr &guard) {
      return isBound(space, guard, loop.var);
    });
    hasBound |= !bounds.empty();
    const Expr *failing = llvm::find_if(
        bounds, [&](const Expr &guard) { return space.getTypical(guard) < 0; });
    if (failing != bounds.end()) {
      narrow(space, loop.var, *failing * -1 - 1, lower, upper);
      return true;
    }
    for (const Expr &guard : bounds)
      narrow(space, loop.var, guard, lower, upper);
    return false;
  });
  constexpr double shortRun = 8;
  if (!hasBound || splitsLeft == 0 || estimateTrips(space, loop) < shortRun)
    return parts.push_back(std::move(node));
  for (Node &child : middle.asLoop()->body)
    llvm::erase_if(child.guards, [&](const Expr &guard) {
      return isBound(space, guard, loop.var);
    });

  lower = space.min(lower, loop.upper);
  upper = space.max(upper, lower);
  auto append = [&](Node part, const Expr &from, const Expr &to) {
    if (space.getRange(to - from).high <= 0)
      return;
    Loop &copy = *part.asLoop();
    copy.var = space.createLoopVar(from, to);
    substitute(model, part, loop.var, Expr::of(copy.var));
    copy.lower = from;
    copy.upper = to;
    simplifyGuards(space, part);
    if (!copy.body.empty())
      appendParts(model, std::move(part),
                  (to - from).isConstant() ? splitsLeft - 1 : 0, parts);
  };
  append(node, loop.lower, lower);
  append(std::move(middle), lower, upper);
  append(node, upper, loop.upper);
}

void splitAtGuards(Model &model, std::vector<Node> &nodes) {
  constexpr int maxSplits = 2;
  std::vector<Node> result;
  for (Node &node : nodes) {
    Loop *loop = node.asLoop();
    if (loop && !loop->hasInnerLoop() && !loop->warmUp) {
      appendParts(model, std::move(node), maxSplits, result);
      continue;
    }
    if (loop)
      splitAtGuards(model, loop->body);
    result.push_back(std::move(node));
  }
  nodes = std::move(result);
}

} // namespace tenure::nest
