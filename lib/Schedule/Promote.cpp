#include "Schedule/Promote.h"

namespace tenure::nest {

/// The conditions under which `site` runs at all, if outer loops decide them.
static std::optional<SmallVector<Expr, 0>> getConditions(const Space &space,
                                                         const Site &site) {
  SmallVector<Expr, 0> conditions;
  for (const Node *node : site.path) {
    llvm::append_range(conditions, node->guards);
    if (const Loop *loop = node->asLoop())
      conditions.push_back(loop->getExtent() - 1);
  }
  llvm::erase_if(conditions, [&](const Expr &condition) {
    return space.getRange(condition).low >= 0;
  });
  for (const Expr &condition : conditions)
    if (space.anyLeaf(condition, [&](VarId var) { return site.owns(var); }))
      return std::nullopt;
  return conditions;
}

namespace {
struct Promotion {
  Access element;
  bool needsLoad;
  /// The element may not exist, or not be ours to write, unless these hold.
  SmallVector<Expr, 0> conditions;
};
} // namespace

static std::optional<Promotion> planPromotion(Model &model, const Site &write,
                                              ArrayRef<Site> sites) {
  const Access &element = *write.access;
  auto isOwn = [&](VarId var) { return write.owns(var); };
  if (model.arrays[element.array].isRegister() || !element.isAffine() ||
      element.width != 1 || write.path.size() == 1 ||
      llvm::any_of(element.subscripts, [&](const Expr &subscript) {
        return model.space.anyLeaf(subscript, isOwn);
      }))
    return std::nullopt;

  SmallVector<const Site *> uses;
  for (const Site &site : sites) {
    if (*site.access == element)
      uses.push_back(&site);
    else if (site.access->array == element.array ||
             model.mayOverlap(site.access->array, element.array))
      return std::nullopt;
  }
  auto isCertainWrite = [&](const Site *site) {
    auto conditions = getConditions(model.space, *site);
    return site->isWrite && conditions && conditions->empty();
  };
  if (llvm::any_of(uses, isCertainWrite))
    return Promotion{element, !isCertainWrite(uses.front()), {}};
  auto conditions = getConditions(model.space, write);
  if (!conditions || !llvm::all_of(uses, [&](const Site *site) {
        return getConditions(model.space, *site) == conditions;
      }))
    return std::nullopt;
  return Promotion{element, true, *conditions};
}

static void promoteIn(Model &model, std::vector<Node> &nodes,
                      SmallVector<ArrayId, 2> &locals) {
  SmallVector<Site, 0> sites;
  for (const Node &node : nodes)
    llvm::append_range(sites, getSites(node));
  llvm::MapVector<ArrayId, Promotion> promotions;
  for (const Site &site : sites)
    if (site.isWrite && !promotions.contains(site.access->array))
      if (std::optional<Promotion> plan = planPromotion(model, site, sites))
        promotions.insert({site.access->array, *plan});

  for (auto &[array, plan] : promotions) {
    mlir::Location location = nodes.front().getLocation();
    Access holder = {
        model.addRegister(model.arrays[array].elementType, location)};
    locals.push_back(holder.array);
    for (Node &node : nodes)
      forEachAccess(node, [&](Access &access, bool) {
        if (access.array == array)
          access = holder;
      });
    if (plan.needsLoad)
      nodes
          .insert(nodes.begin(),
                  createCopy(model, holder, plan.element, location))
          ->guards = plan.conditions;
    nodes.push_back(createCopy(model, plan.element, holder, location));
    nodes.back().guards = plan.conditions;
  }
  for (Node &node : nodes)
    if (Loop *loop = node.asLoop(); loop && loop->hasInnerLoop())
      promoteIn(model, loop->body, loop->locals);
}

void promoteAccumulators(Model &model, Fragment &fragment) {
  promoteIn(model, fragment.nodes, fragment.locals);
}

} // namespace tenure::nest
