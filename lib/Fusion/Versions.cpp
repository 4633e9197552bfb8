#include "Fusion/Versions.h"

#include "Fusion/Context.h"

namespace tenure::nest {

static const Loop *getDriver(const Site &site, const Expr &subscript) {
  for (const Node *node : site.path)
    if (const Loop *loop = node->asLoop();
        loop && subscript == Expr::of(loop->var) + subscript.getConstant())
      return loop;
  return nullptr;
}

bool isOneToOne(const Space &space, const Site &site) {
  auto isOwn = [&](VarId var) { return site.owns(var); };
  llvm::SmallPtrSet<const Loop *, 4> drivers;
  for (const Expr &subscript : site.access->subscripts) {
    const Loop *loop = getDriver(site, subscript);
    if (loop ? !drivers.insert(loop).second ||
                   space.anyLeaf(loop->lower, isOwn) ||
                   space.anyLeaf(loop->upper, isOwn)
             : !subscript.isConstant())
      return false;
  }
  return site.access->isAffine() && drivers.size() + 1 == site.path.size() &&
         llvm::all_of(site.path,
                      [](const Node *node) { return node->guards.empty(); });
}

bool coversArray(const Model &model, const Site &site) {
  return isOneToOne(model.space, site) &&
         llvm::all_of_zip(site.access->subscripts,
                          model.arrays[site.access->array].shape,
                          [&](const Expr &subscript, const Expr &size) {
                            const Loop *loop = getDriver(site, subscript);
                            int64_t offset = subscript.getConstant();
                            return loop ? loop->lower + offset == 0 &&
                                              loop->upper + offset == size
                                        : size == 1;
                          });
}

static SmallVector<Site, 0> getSitesOf(const Node &node, ArrayId array) {
  SmallVector<Site, 0> sites = getSites(node);
  llvm::erase_if(sites,
                 [&](const Site &site) { return site.access->array != array; });
  return sites;
}

/// The statement that sets every element, if `sites` go on to use only the
/// element that it has just set. It may read the old value of that element.
static const Statement *findOverwrite(const Model &model,
                                      ArrayRef<Site> sites) {
  const Statement &first = sites.front().getStatement();
  const Site *write = llvm::find_if(sites, [](auto &s) { return s.isWrite; });
  bool overwrites = write != sites.end() && &write->getStatement() == &first &&
                    coversArray(model, *write) &&
                    llvm::all_of(sites, [&](const Site &site) {
                      return *site.access == *write->access;
                    });
  return overwrites ? &first : nullptr;
}

/// Whether nothing in `nodes` reads what `array` held before them.
static bool ignoresContents(const Model &model, ArrayRef<const Node *> nodes,
                            ArrayId array) {
  for (const Node *node : nodes) {
    SmallVector<Site, 0> sites = getSitesOf(*node, array);
    if (sites.empty() || node->isFixed())
      continue;
    if (sites.front().isWrite && findOverwrite(model, sites))
      return true;
    if (!node->asLoop() ||
        !ignoresContents(model,
                         llvm::to_vector_of<const Node *>(
                             llvm::make_pointer_range(node->asLoop()->body)),
                         array))
      return false;
  }
  return true;
}

static bool splitArray(Model &model, Siblings siblings, ArrayId original,
                       ArrayRef<Node *> users, Overwrites overwrites,
                       llvm::DenseSet<const Node *> &dead) {
  // Later users are consulted for each user, so keep that bounded.
  constexpr size_t maxUsersAhead = 16;
  SmallVector<ArrayId> versions = {original};
  bool isFirst = true, usesBuffer = false, changed = false;
  // The last node, if it did nothing but set every element.
  Node *unread = nullptr;
  for (auto [position, node] : llvm::enumerate(users)) {
    if (node->isFixed()) {
      for (ArrayId version : llvm::drop_begin(versions))
        node->asStatement()->writes.push_back(
            {.array = version, .isWhole = true});
      continue;
    }
    SmallVector<Site, 0> sites = getSitesOf(*node, original);
    const Statement *overwrite = findOverwrite(model, sites);
    ArrayRef<Node *> ahead = users.drop_front(position + 1);
    bool isPrivate =
        !overwrite && node->asLoop() && ahead.size() <= maxUsersAhead &&
        llvm::any_of(sites, [](const Site &site) { return !site.isWrite; }) &&
        ignoresContents(model, {node}, original) &&
        ignoresContents(model, SmallVector<const Node *>(ahead), original);
    ArrayId before = versions.back(), after = before;
    if (isPrivate) {
      after = model.addLike(original);
      node->asLoop()->locals.push_back(after);
    } else if (overwrite && !isFirst &&
               (overwrites == Overwrites::OfAll ||
                model.arrays[original].shape.empty())) {
      versions.push_back(after = model.addLike(original));
      if (siblings.owner)
        siblings.owner->locals.push_back(after);
    }
    if (unread && after != before && overwrite && sites.front().isWrite)
      dead.insert(unread);
    unread = overwrite && sites.size() == 1 && countStatements(*node) == 1
                 ? node
                 : nullptr;
    isFirst &= isPrivate;
    usesBuffer |= after == original;
    if (after == original)
      continue;
    forEachStatement(*node, [&](Statement &statement) {
      statement.forEachAccess([&](Access &access, bool isWrite) {
        if (access.array == original)
          access.array = &statement == overwrite && !isWrite ? before : after;
      });
    });
    node->origin = nullptr;
    changed = true;
  }
  if (changed && !usesBuffer)
    model.retireBuffer(original);
  return changed;
}

bool splitVersions(Model &model, Overwrites overwrites) {
  return rewriteSiblings({model.nodes, nullptr}, [&](Siblings siblings) {
    llvm::MapVector<ArrayId, SmallVector<Node *>> users;
    for (Node &node : siblings.nodes)
      for (const Site &site : getSites(node)) {
        ArrayId array = site.access->array;
        if (siblings.declares(model, array) && !model.arrays[array].isWindow &&
            (users[array].empty() || users[array].back() != &node))
          users[array].push_back(&node);
      }
    bool changed = false;
    llvm::DenseSet<const Node *> dead;
    for (auto &[array, nodes] : users)
      changed |= splitArray(model, siblings, array, nodes, overwrites, dead);
    eraseNodes(siblings.nodes, dead);
    return changed;
  });
}

} // namespace tenure::nest
