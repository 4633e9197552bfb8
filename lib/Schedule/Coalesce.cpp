#include "Schedule/Coalesce.h"

#include "Polyhedral/Dependences.h"

namespace tenure::nest {

/// Longer loops waste few enough lanes, and whole vectors none.
static constexpr int64_t shortLoop = 128, widestVector = 16;

static std::optional<Node> coalesce(Model &model, const Node &node) {
  Space &space = model.space;
  SmallVector<const Loop *, 6> band = getBand(node);
  if (band.size() != 2 || band[1]->hasInnerLoop() ||
      !band[1]->lower.isConstant() || !band[1]->upper.isConstant())
    return std::nullopt;
  const Loop &outer = *band[0], &inner = *band[1];
  int64_t width = inner.getExtent().getConstant();
  if (width < 1 || width >= shortLoop || width % widestVector == 0 ||
      !isParallel(model, node) || !isParallel(model, outer.body[0]))
    return std::nullopt;

  Node joined = {
      createLoop(space, 0, outer.getExtent() * width, outer.location),
      node.guards};
  Loop &loop = *joined.asLoop();
  loop.body = inner.body;
  loop.locals = inner.locals;
  loop.isDeclaredParallel = true;
  Expr trip = Expr::of(loop.var);
  substitute(model, joined, outer.var,
             outer.lower + space.floorDiv(trip, width));
  substitute(model, joined, inner.var, inner.lower + space.mod(trip, width));
  bool isSeamless = true;
  for (const Node &child : loop.body) {
    isSeamless &= child.guards.empty();
    for (const Step &step : child.asStatement()->steps)
      isSeamless &= step.kind != Step::Kind::Index ||
                    space.getSlope(step.getIndex(), loop.var);
    forEachAccess(child, [&](const Access &access, bool) {
      isSeamless &= getWalk(model, access, loop.var) != Walk::Scattered;
    });
  }
  return isSeamless ? std::optional(std::move(joined)) : std::nullopt;
}

void coalesceShortLoops(Model &model, Node &node) {
  if (!node.asLoop())
    return;
  for (Node &child : node.asLoop()->body)
    coalesceShortLoops(model, child);
  if (std::optional<Node> joined = coalesce(model, node))
    node = std::move(*joined);
}

} // namespace tenure::nest
