#include "Schedule/Windows.h"

namespace tenure::nest {

static constexpr int64_t widestWindow = 7;
static constexpr size_t mostUnrolledStatements = 64;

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
  constexpr int64_t longRow = 4;
  for (auto [id, array] : llvm::enumerate(model.arrays)) {
    if (!array.isWindow || !array.isLocal || array.shape.size() < 2 ||
        !isVectorElement(array.elementType))
      continue;
    int64_t line = cacheLineBytes / array.getElementBytes();
    if (model.space.getTypical(array.shape.back()) < longRow * line)
      continue;
    model.retireBuffer(id);
    array.shape.back() = model.space.ceilDiv(array.shape.back(), line) * line;
  }
}

} // namespace tenure::nest
