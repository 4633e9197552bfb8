#include "Schedule/Remarks.h"

#include "Analysis/Effects.h"
#include "Polyhedral/Read.h"
#include "Report/Report.h"
#include "Schedule/Tile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure::nest {

/// Whether `statement` runs up a sum or product of floats over the trips of
/// `loop`, one term after the other.
static bool keepsFloatOrder(const Model &model, const Loop &loop,
                            const Statement &statement) {
  if (!statement.isStore())
    return false;
  ArrayId target = statement.getTarget().array;
  int last = statement.operands[0];
  return model.arrays[target].isRegister() &&
         !llvm::is_contained(loop.locals, target) &&
         statement.steps[last].kind == Step::Kind::Compute &&
         isa<arith::AddFOp, arith::MulFOp>(statement.steps[last].getOp()) &&
         findSerialSteps(statement)[last] && !getAssociativeOp(statement);
}

/// `isInVectors` says that a loop around `loop` runs in vectors.
static void reportLoop(const Model &model, const Loop &loop, bool isInVectors) {
  if (loop.isThreaded)
    reportDone(Stage::Schedule, loop.location, "threads",
               "the loop runs in chunks on threads if it has enough work");
  if (loop.lanes > 1)
    reportDone(Stage::Schedule, loop.location, "vectorise",
               "the loop runs in vectors",
               {{"lanes", loop.lanes}, {"vectors", loop.copies}});
  else if (loop.copies > 1)
    reportDone(Stage::Schedule, loop.location, "tile",
               "several trips of the loop run at once",
               {{"rows", loop.copies}});
  else if (!isInVectors && !loop.hasInnerLoop())
    reportRefused(Stage::Schedule, loop.location, "vectorise",
                  "its trips depend on each other, an op in it has no vector "
                  "form, or vectors would not pay");

  for (const Node &child : loop.body) {
    if (const Loop *inner = child.asLoop())
      reportLoop(model, *inner, isInVectors || loop.lanes > 1);
    else if (!isInVectors && keepsFloatOrder(model, loop, *child.asStatement()))
      reportRefused(
          Stage::Schedule, child.getLocation(), "reassociate",
          {"a total of floats keeps its order, so each term waits for the last",
           "allow another order with fastmath<reassoc> or --fast-math"});
  }
}

void reportSchedule(const Model &model, const Node &root) {
  if (const Loop *loop = root.asLoop())
    reportLoop(model, *loop, /*isInVectors=*/false);
}

void reportUnreadLoop(Operation *loop) {
  bool hasEffects = false;
  WalkResult innermost = loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    hasEffects |= getOwnEffects(op).observable;
    return op != loop && isNestKind(op) ? WalkResult::interrupt()
                                        : WalkResult::advance();
  });
  // The loops in it get remarks of their own.
  if (innermost.wasInterrupted())
    return;

  Refusal why = "its bounds, conditions or ops are beyond the affine model";
  auto counted = dyn_cast<scf::ForOp>(loop);
  if (hasEffects)
    why = {"it calls, prints, asserts or has a task",
           "move those ops out of the loop, or inline the callees"};
  else if (counted && (!counted.getInductionVar().getType().isIndex() ||
                       counted.getUnsignedCmp() || !counted.getConstantStep()))
    why = {"its counter is no signed index with a constant step",
           "count with an index, in constant steps"};
  reportRefused(Stage::Schedule, loop->getLoc(), "nest", why,
                "the loop stays as written: ");
}

} // namespace tenure::nest
