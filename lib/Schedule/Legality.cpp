#include "Schedule/Legality.h"

#include "Polyhedral/Dependences.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace tenure::nest {

static bool canEmit(const Model &model, const Statement &statement,
                    const Tile &tile) {
  if (!statement.isStore())
    return false;
  SmallVector<Variation> variations =
      tile.getVariations(model.space, statement);
  SmallVector<bool> isSerial = findSerialSteps(statement);
  bool isReduction = tile.isReduction(model, statement);
  for (auto [step, variation, serial] :
       llvm::zip(statement.steps, variations, isSerial)) {
    if (!step.type.isIntOrIndexOrFloat() || step.access.width != 1)
      return false;
    if (serial && isReduction && !step.access.addends.empty())
      return false;
    if (step.kind != Step::Kind::Compute ||
        !(variation.byColumn || (serial && isReduction)))
      continue;
    if (!OpTrait::hasElementwiseMappableTraits(step.getOp()) ||
        !isSpeculatable(step.getOp()))
      return false;
  }
  Variation target =
      tile.getVariation(model.space, statement.getTarget(), variations);
  return (target.byRow || !tile.rowLoop) &&
         (target.byColumn || !tile.columnLoop || isReduction);
}

static bool canEmit(const Model &model, ArrayRef<Node> nodes,
                    const Tile &tile) {
  auto isUniform = [&](const Expr &expr) {
    Variation variation = tile.getVariation(model.space, expr);
    return !variation.byRow && !variation.byColumn;
  };
  return llvm::all_of(nodes, [&](const Node &node) {
    const Loop *loop = node.asLoop();
    if (!llvm::all_of(node.guards, isUniform))
      return false;
    if (!loop)
      return (!tile.rowLoop && !tile.columnLoop) ||
             canEmit(model, *node.asStatement(), tile);
    Tile inner = tile;
    inner.enter(*loop, loop->copies);
    bool isTiled = inner.rowLoop || inner.columnLoop;
    return isUniform(loop->lower) && isUniform(loop->upper) &&
           llvm::all_of(loop->locals,
                        [&](ArrayId local) {
                          return !isTiled || model.arrays[local].isRegister();
                        }) &&
           canEmit(model, loop->body, inner);
  });
}

bool canEmitTiles(const Model &model, ArrayRef<Node> nodes) {
  return canEmit(model, nodes, Tile());
}

bool canRunInVectors(Model &model, const Node &node) {
  VarId var = node.asLoop()->var;
  SmallVector<Site, 0> sites = getSites(node);
  for (auto [position, earlier] : llvm::enumerate(sites))
    for (const Site &later : ArrayRef(sites).drop_front(position)) {
      if (!mayConflict(model, earlier, later))
        continue;
      bool isKept = model.arrays[earlier.access->array].isRegister()
                        ? &earlier.getStatement() == &later.getStatement()
                        : getDistance(model, earlier, var, later, var).low >= 0;
      if (!isKept)
        return false;
    }
  return true;
}

} // namespace tenure::nest
