#include "Schedule/Pack.h"

namespace tenure::nest {

namespace {
class Packer {
public:
  Packer(Model &model, Loop &owner, VarId along, ArrayRef<VarId> sharing);

  void visit(Node &node);

  std::vector<Node> packs;

private:
  bool isShared(const Step &step, ArrayRef<bool> earlier) const;
  void pack(Statement &statement, int position);

  Model &model;
  Loop &owner;
  VarId along;
  ArrayRef<VarId> sharing;
  SmallVector<ArrayId> written;
  /// The loops between `owner` and the node that is visited.
  SmallVector<const Loop *> around;
};
} // namespace

Packer::Packer(Model &model, Loop &owner, VarId along, ArrayRef<VarId> sharing)
    : model(model), owner(owner), along(along), sharing(sharing) {
  for (const Node &node : owner.body)
    forEachAccess(node, [&](const Access &access, bool isWrite) {
      if (isWrite)
        written.push_back(access.array);
    });
}

bool Packer::isShared(const Step &step, ArrayRef<bool> earlier) const {
  if (step.kind == Step::Kind::Load &&
      llvm::any_of(written, [&](ArrayId array) {
        return array == step.access.array ||
               model.mayOverlap(array, step.access.array);
      }))
    return false;
  return isVectorElement(step.type) &&
         llvm::all_of(step.getInputs(),
                      [&](int input) { return earlier[input]; }) &&
         llvm::none_of(step.access.subscripts, [&](const Expr &subscript) {
           return model.space.anyLeaf(subscript, [&](VarId var) {
             return llvm::is_contained(sharing, var);
           });
         });
}

/// Replaces a step with a load from a new panel, if it varies as asked.
void Packer::pack(Statement &statement, int position) {
  Space &space = model.space;
  Node node = {Statement{.kind = Statement::Kind::Store,
                         .location = statement.location,
                         .steps = statement.steps,
                         .operands = {position}}};
  node.asStatement()->prune();
  auto variesWith = [&](VarId var) {
    bool varies = false;
    forEachExpr(std::as_const(node), [&](const Expr &expr) {
      varies |= space.dependsOn(expr, var);
    });
    return varies;
  };
  auto loops = llvm::filter_to_vector(
      around, [&](const Loop *loop) { return variesWith(loop->var); });
  if (!variesWith(along) ||
      llvm::all_of(loops, [&](const Loop *loop) { return loop->var == along; }))
    return;

  Array panel = {.elementType = statement.steps[position].type,
                 .location = statement.location,
                 .isLocal = true};
  Access element = {ArrayId(model.arrays.size())};
  for (const Loop *loop : loops) {
    std::optional<int64_t> most = getMostTrips(space, *loop);
    panel.shape.push_back(most ? *most : space.max(loop->getExtent(), 0));
    element.subscripts.push_back(Expr::of(loop->var) - loop->lower);
  }
  owner.locals.push_back(model.addArray(panel));
  node.asStatement()->writes.push_back(element);
  statement.steps[position] = {
      Step::Kind::Load, panel.elementType, {}, element};
  for (const Loop *loop : llvm::reverse(loops)) {
    Loop header = createLoop(space, loop->lower, loop->upper, loop->location);
    substitute(model, node, loop->var, Expr::of(header.var));
    header.body.push_back(std::move(node));
    node = {std::move(header)};
  }
  // The operand need not exist if the statement never runs.
  for (const Loop *loop : around)
    if (!llvm::is_contained(loops, loop) &&
        space.getRange(loop->getExtent()).low < 1)
      node.guards.push_back(loop->getExtent() - 1);
  packs.push_back(std::move(node));
}

void Packer::visit(Node &node) {
  if (!node.guards.empty())
    return;
  if (Loop *loop = node.asLoop()) {
    auto isInner = [&](VarId var) {
      return llvm::any_of(around, [&](const Loop *l) { return l->var == var; });
    };
    if (model.space.anyLeaf(loop->lower, isInner) ||
        model.space.anyLeaf(loop->upper, isInner))
      return;
    around.push_back(loop);
    for (Node &child : loop->body)
      visit(child);
    around.pop_back();
    return;
  }
  Statement &statement = *node.asStatement();
  SmallVector<bool> shared;
  llvm::SmallSetVector<int, 4> frontier;
  for (const Step &step : statement.steps) {
    shared.push_back(isShared(step, shared));
    for (int input : step.getInputs())
      if (!shared.back() && shared[input])
        frontier.insert(input);
  }
  // Later steps first, so that no panel is filled from another.
  SmallVector<int> positions = llvm::to_vector(frontier);
  llvm::sort(positions, std::greater());
  for (int position : positions)
    pack(statement, position);
  statement.prune();
}

std::vector<Node> packPanels(Model &model, Loop &owner, VarId along,
                             ArrayRef<VarId> sharing) {
  Packer packer(model, owner, along, sharing);
  for (Node &node : owner.body)
    packer.visit(node);
  return std::move(packer.packs);
}

} // namespace tenure::nest
