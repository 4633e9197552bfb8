#include "Polyhedral/Tree.h"

using namespace mlir;

namespace tenure::nest {

bool Site::owns(VarId var) const {
  return llvm::any_of(path, [&](const Node *node) {
    return node->asLoop() && node->asLoop()->var == var;
  });
}

bool Site::variesWith(const Space &space, VarId var) const {
  return !access->isAffine() ||
         llvm::any_of(access->subscripts, [&](const Expr &subscript) {
           return space.dependsOn(subscript, var);
         });
}

void forEachNode(Node &root, function_ref<void(Node &)> visit) {
  visit(root);
  if (Loop *loop = root.asLoop())
    for (Node &child : loop->body)
      forEachNode(child, visit);
}

void forEachStatement(Node &root, function_ref<void(Statement &)> visit) {
  forEachNode(root, [&](Node &node) {
    if (Statement *statement = node.asStatement())
      visit(*statement);
  });
}

void forEachAccess(Node &root, function_ref<void(Access &, bool)> visit) {
  forEachStatement(
      root, [&](Statement &statement) { statement.forEachAccess(visit); });
}

void forEachExpr(Node &root, function_ref<void(Expr &)> visit) {
  forEachNode(root, [&](Node &node) {
    llvm::for_each(node.guards, visit);
    if (Loop *loop = node.asLoop()) {
      visit(loop->lower);
      visit(loop->upper);
      return;
    }
    for (Step &step : node.asStatement()->steps)
      llvm::for_each(step.access.subscripts, visit);
    for (Access &write : node.asStatement()->writes)
      llvm::for_each(write.subscripts, visit);
  });
}

void forEachNode(const Node &root, function_ref<void(const Node &)> visit) {
  forEachNode(const_cast<Node &>(root), [&](Node &node) { visit(node); });
}

void forEachStatement(const Node &root,
                      function_ref<void(const Statement &)> visit) {
  forEachStatement(const_cast<Node &>(root),
                   [&](Statement &statement) { visit(statement); });
}

void forEachAccess(const Node &root,
                   function_ref<void(const Access &, bool)> visit) {
  forEachAccess(const_cast<Node &>(root),
                [&](Access &access, bool isWrite) { visit(access, isWrite); });
}

void forEachExpr(const Node &root, function_ref<void(const Expr &)> visit) {
  forEachExpr(const_cast<Node &>(root), [&](Expr &expr) { visit(expr); });
}

static void collectSites(const Node &node, Path &path,
                         SmallVector<Site, 0> &sites) {
  path.push_back(&node);
  if (const Loop *loop = node.asLoop()) {
    size_t first = sites.size();
    for (const Node &child : loop->body)
      collectSites(child, path, sites);
    if (!loop->locals.empty())
      sites.erase(std::remove_if(sites.begin() + first, sites.end(),
                                 [&](const Site &site) {
                                   return llvm::is_contained(
                                       loop->locals, site.access->array);
                                 }),
                  sites.end());
  } else {
    node.asStatement()->forEachAccess([&](const Access &access, bool isWrite) {
      sites.push_back({&access, isWrite, path});
    });
  }
  path.pop_back();
}

SmallVector<Site, 0> getSites(const Node &root) {
  SmallVector<Site, 0> sites;
  Path path;
  collectSites(root, path, sites);
  return sites;
}

bool hasQuotient(const Space &space, const Access &access) {
  return llvm::any_of(access.subscripts, [&](const Expr &subscript) {
    return llvm::any_of(subscript.getTerms(), [&](Expr::Term term) {
      return space[term.var].kind == Var::Kind::Quotient;
    });
  });
}

std::optional<Expr> getRowMajorIndex(const Model &model, const Access &access) {
  if (!access.isAffine() || access.width != 1)
    return std::nullopt;
  Expr index;
  for (auto [subscript, size] :
       llvm::zip(access.subscripts, model.arrays[access.array].shape)) {
    if (!size.isConstant() && index != 0)
      return std::nullopt;
    index = index * size.getConstant() + subscript;
  }
  return index;
}

size_t countStatements(const Node &node) {
  size_t count = 0;
  forEachStatement(node, [&](const Statement &) { ++count; });
  return count;
}

void eraseNodes(std::vector<Node> &nodes,
                const llvm::DenseSet<const Node *> &dead) {
  // A node is asked about before any other is moved to its place.
  if (!dead.empty())
    llvm::erase_if(nodes,
                   [&](const Node &node) { return dead.contains(&node); });
}

void replaceArray(Node &root, ArrayId from, ArrayId to) {
  forEachAccess(root, [&](Access &access, bool) {
    if (access.array == from)
      access.array = to;
  });
}

void substitute(Model &model, Node &root, VarId var, const Expr &replacement) {
  auto replace = [&](Expr &expr) {
    if (model.space.dependsOn(expr, var))
      expr = model.space.substitute(expr, var, replacement);
  };
  forEachExpr(root, replace);
  // Copies of the tree share its arrays, so one whose shape changes is
  // replaced.
  forEachNode(root, [&](Node &node) {
    if (!node.asLoop())
      return;
    for (ArrayId &local : node.asLoop()->locals) {
      SmallVector<Expr, 2> shape = model.arrays[local].shape;
      llvm::for_each(shape, replace);
      if (shape == model.arrays[local].shape)
        continue;
      ArrayId old = std::exchange(local, model.addLike(local));
      model.arrays[local].shape = shape;
      replaceArray(node, old, local);
    }
  });
}

Loop createLoop(Space &space, const Expr &lower, const Expr &upper,
                Location location) {
  return {space.createLoopVar(lower, upper), lower, upper, location};
}

Loop copyHeader(const Loop &loop) {
  Loop header(loop.var, loop.lower, loop.upper, loop.location);
  header.isDeclaredParallel = loop.isDeclaredParallel;
  return header;
}

void stripMine(Model &model, Node &node, int64_t size) {
  Space &space = model.space;
  Loop &loop = *node.asLoop();
  Expr extent = loop.getExtent();
  Loop blocks =
      createLoop(space, 0, space.ceilDiv(extent, size), loop.location);
  Expr start = Expr::of(blocks.var) * size;
  Loop block =
      createLoop(space, 0, space.min(size, extent - start), loop.location);
  blocks.isDeclaredParallel = block.isDeclaredParallel =
      loop.isDeclaredParallel;
  substitute(model, node, loop.var, loop.lower + start + Expr::of(block.var));
  block.body = std::move(loop.body);
  block.locals = std::move(loop.locals);
  blocks.body.push_back({std::move(block)});
  node.content = std::move(blocks);
}

SmallVector<const Loop *, 6> getBand(const Node &root) {
  SmallVector<const Loop *, 6> band;
  for (const Loop *loop = root.asLoop(); loop; loop = loop->body[0].asLoop()) {
    band.push_back(loop);
    if (loop->body.size() != 1 || !loop->locals.empty() ||
        !loop->body[0].guards.empty())
      break;
  }
  return band;
}

void simplifyGuards(const Space &space, Node &root) {
  Loop *loop = root.asLoop();
  if (!loop)
    return;
  for (Node &child : loop->body) {
    llvm::erase_if(child.guards, [&](const Expr &guard) {
      return space.getRange(guard).low >= 0;
    });
    simplifyGuards(space, child);
  }
  llvm::erase_if(loop->body, [&](const Node &child) {
    return (child.asLoop() && child.asLoop()->body.empty()) ||
           llvm::any_of(child.guards, [&](const Expr &guard) {
             return space.getRange(guard).high < 0;
           });
  });
}

Node createCopy(const Model &model, Access target, Access source,
                Location location) {
  Type type = model.arrays[source.array].elementType;
  return {Statement{.kind = Statement::Kind::Store,
                    .location = location,
                    .steps = {{Step::Kind::Load, type, {}, std::move(source)}},
                    .operands = {0},
                    .writes = {std::move(target)}}};
}

std::optional<int64_t> getMostTrips(const Space &space, const Loop &loop) {
  int64_t most = space.getRange(loop.getExtent()).high;
  return most < Interval::infinity ? std::optional(std::max<int64_t>(most, 0))
                                   : std::nullopt;
}

} // namespace tenure::nest
