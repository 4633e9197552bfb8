#include "Schedule/Promote.h"

#include "Polyhedral/Dependences.h"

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
  bool needsLoad, needsStore;
  /// The element may not exist, or not be ours to write, unless these hold.
  SmallVector<Expr, 0> conditions;
};
} // namespace

static bool areApart(const Access &first, const Access &second) {
  return first.isAffine() && second.isAffine() && first.width == 1 &&
         second.width == 1 &&
         !llvm::all_of_zip(first.subscripts, second.subscripts,
                           [](const Expr &a, const Expr &b) {
                             return a == b || !(a - b).isConstant();
                           });
}

static std::optional<Promotion> planPromotion(Model &model, const Site &chosen,
                                              ArrayRef<Site> sites) {
  const Access &element = *chosen.access;
  auto isOwn = [&](VarId var) { return chosen.owns(var); };
  if (model.arrays[element.array].isRegister() || !element.isAffine() ||
      element.width != 1 || chosen.path.size() == 1 ||
      llvm::any_of(element.subscripts, [&](const Expr &subscript) {
        return model.space.anyLeaf(subscript, isOwn);
      }))
    return std::nullopt;

  SmallVector<const Site *> uses;
  for (const Site &site : sites) {
    if (*site.access == element && (chosen.isWrite || !site.isWrite))
      uses.push_back(&site);
    else if (mayConflict(model, chosen, site) &&
             !(site.access->array == element.array &&
               areApart(element, *site.access)))
      return std::nullopt;
  }
  auto isCertain = [&](const Site *site) {
    auto conditions = getConditions(model.space, *site);
    return site->isWrite == chosen.isWrite && conditions && conditions->empty();
  };
  if (llvm::any_of(uses, isCertain))
    return Promotion{element,
                     !(chosen.isWrite && isCertain(uses.front())),
                     chosen.isWrite,
                     {}};
  auto conditions = getConditions(model.space, chosen);
  if (!conditions || !llvm::all_of(uses, [&](const Site *site) {
        return getConditions(model.space, *site) == conditions;
      }))
    return std::nullopt;
  return Promotion{element, true, chosen.isWrite, *conditions};
}

static void promoteIn(Model &model, std::vector<Node> &nodes,
                      SmallVector<ArrayId, 2> &locals,
                      llvm::function_ref<bool(const Access &)> isCostlyLoad) {
  SmallVector<Site, 0> sites;
  for (const Node &node : nodes)
    llvm::append_range(sites, getSites(node));
  SmallVector<Promotion, 2> promotions;
  for (const Site &site : sites)
    if ((site.isWrite || isCostlyLoad(*site.access)) &&
        llvm::none_of(promotions, [&](const Promotion &plan) {
          return plan.element == *site.access;
        }))
      if (std::optional<Promotion> plan = planPromotion(model, site, sites))
        promotions.push_back(*plan);

  for (const Promotion &plan : promotions) {
    mlir::Location location = nodes.front().getLocation();
    Access holder = {model.addRegister(
        model.arrays[plan.element.array].elementType, location)};
    locals.push_back(holder.array);
    for (Node &node : nodes)
      forEachAccess(node, [&](Access &access, bool) {
        if (access == plan.element)
          access = holder;
      });
    if (plan.needsLoad)
      nodes
          .insert(nodes.begin(),
                  createCopy(model, holder, plan.element, location))
          ->guards = plan.conditions;
    if (plan.needsStore)
      nodes.emplace_back(createCopy(model, plan.element, holder, location))
          .guards = plan.conditions;
  }
  for (Node &node : nodes)
    if (Loop *loop = node.asLoop(); loop && loop->hasInnerLoop())
      promoteIn(model, loop->body, loop->locals, isCostlyLoad);
}

void promoteToRegisters(Model &model, Fragment &fragment,
                        llvm::function_ref<bool(const Access &)> isCostlyLoad) {
  promoteIn(model, fragment.nodes, fragment.locals, isCostlyLoad);
}

} // namespace tenure::nest
