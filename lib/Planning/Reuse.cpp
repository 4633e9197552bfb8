// Gives a temporary the memory of another buffer in the same block.

#include "Analysis/Effects.h"
#include "Analysis/Roots.h"
#include "Planning/InPlace.h"
#include "Planning/Interference.h"
#include "Planning/Sizes.h"
#include "Planning/Steps.h"
#include "Planning/Storage.h"
#include "Planning/Temporaries.h"
#include "Report/Report.h"

using namespace mlir;

namespace tenure {

/// How many of the buffers that die at one op are tried for one result.
static constexpr size_t maxTries = 16;

static void eraseSelfCopies(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block))
    if (isSelfCopy(&op))
      op.erase();
}

static bool canOverwrite(const Timeline &timeline, Temporary &old,
                         Temporary &result) {
  Operation *op = timeline[result.life.first];
  return old.alloc.getType() == result.alloc.getType() &&
         timeline.getTime(old.alloc) < timeline.getTime(result.alloc) &&
         (tiesShapes(op) || hasShapeOf(old.alloc, result.alloc)) &&
         llvm::none_of(
             result.uses.escapes,
             [&](OpOperand *use) { return op->isAncestor(use->getOwner()); }) &&
         isElementwise(op, old.alloc, getAccessesIn(op, old.uses), result.alloc,
                       getAccessesIn(op, result.uses));
}

void overwriteDyingOperands(Block &block, const CallFacts &calls) {
  if (!llvm::hasNItemsOrMore(block.getOps<memref::AllocOp>(), 2))
    return;
  Timeline timeline(block);
  std::vector<Temporary> temporaries = getTemporaries(timeline, calls);
  llvm::DenseMap<unsigned, SmallVector<Temporary *, 2>> dying;
  for (Temporary &result : temporaries) {
    SmallVector<Temporary *, 2> &olds = dying[result.life.first];
    auto *end = olds.begin() + std::min(olds.size(), maxTries);
    auto *found = std::find_if(olds.begin(), end, [&](Temporary *old) {
      return canOverwrite(timeline, *old, result);
    });
    if (found != end) {
      Temporary &old = **found;
      olds.erase(found);
      reportDone(Stage::Planning, result.alloc.getLoc(), "in-place",
                 "the result overwrites an operand that dies here");
      old.uses.eraseFrees();
      takeOver(result.alloc, old.alloc);
      result.alloc = old.alloc;
    }
    if (result.isLocal && result.life.first < result.life.last)
      dying[result.life.last].push_back(&result);
  }
  eraseSelfCopies(block);
}

/// The buffers that `op` writes, each with all that `op` does through it.
static llvm::MapVector<Value, SmallVector<BufferAccess>>
getOutputs(Operation *op, Type type) {
  llvm::MapVector<Value, SmallVector<BufferAccess>> outputs;
  op->walk([&](Operation *inner) {
    for (OpOperand &operand : inner->getOpOperands()) {
      if (operand.get().getType() != type || isa<memref::DimOp>(inner))
        continue;
      BufferAccess access = {&operand, false, false};
      for (BufferEffect effect : getOwnEffects(inner).onBuffers)
        if (effect.buffer == operand.get())
          (effect.kind == EffectKind::Write ? access.writes : access.reads) =
              true;
      outputs[operand.get()].push_back(access);
    }
  });
  outputs.remove_if([](const auto &entry) {
    return llvm::any_of(entry.second, [](const BufferAccess &access) {
      return access.reads || !access.writes;
    });
  });
  return outputs;
}

/// An output that the last user of `temporary` overwrites whole, element by
/// element, and that nothing else needs while `temporary` lives.
static Value findOutput(Temporary &temporary, const Timeline &timeline,
                        Interference &interference) {
  memref::AllocOp alloc = temporary.alloc;
  Operation *last = timeline[temporary.life.last];
  SmallVector<BufferAccess> accesses = getAccessesIn(last, temporary.uses);
  for (auto &[output, writes] : getOutputs(last, alloc.getType())) {
    bool fits =
        output != alloc &&
        (output.getParentBlock() == alloc->getBlock()
             ? timeline.getReadyTime(output) <= timeline.getTime(alloc)
             : !last->isAncestor(output.getParentBlock()->getParentOp())) &&
        (tiesShapes(last) || hasShapeOf(output, alloc)) &&
        llvm::any_of(writes, [&](BufferAccess write) {
          return coversBuffer(last, write);
        });
    if (fits && isElementwise(last, alloc, accesses, output, writes) &&
        !interference.mayTouch(timeline[temporary.life.first], last, output))
      return output;
  }
  return {};
}

/// The buffer that `temporary` is a copy of, if neither changes while it lives.
static Value findOriginal(Temporary &temporary, const Timeline &timeline,
                          Interference &interference) {
  memref::AllocOp alloc = temporary.alloc;
  Operation *copy = timeline[temporary.life.first];
  if (!isCopy(copy) || temporary.life.first == temporary.life.last ||
      llvm::any_of(temporary.uses.accesses, [&](const BufferAccess &access) {
        return access.writes && access.operand != &copy->getOpOperand(1);
      }))
    return {};
  Value original = copy->getOperand(0);
  bool fits = copy->getOperand(1) == alloc && original != alloc &&
              original.getType() == alloc.getType() &&
              timeline.getReadyTime(original) <= timeline.getTime(alloc);
  return fits && !interference.mayChange(copy->getNextNode(),
                                         timeline[temporary.life.last],
                                         original)
             ? original
             : Value();
}

void forwardTemporaries(Block &block, const CallFacts &calls) {
  if (block.getOps<memref::AllocOp>().empty())
    return;
  Timeline timeline(block);
  Interference interference(block);
  // A buffer that has taken over for another has uses that we have not listed.
  llvm::DenseSet<Value> replacements;
  SmallVector<std::pair<memref::AllocOp, Value>> replaced;
  std::vector<Temporary> temporaries = getTemporaries(timeline, calls);
  // Last first, so that a chain of temporaries can end up in one output.
  for (Temporary &temporary : llvm::reverse(temporaries)) {
    memref::AllocOp alloc = temporary.alloc;
    if (!temporary.isLocal || temporary.uses.needsAlignment ||
        replacements.contains(alloc))
      continue;
    Value output = findOutput(temporary, timeline, interference);
    Value replacement =
        output ? output : findOriginal(temporary, timeline, interference);
    if (output)
      reportDone(Stage::Planning, alloc.getLoc(), "output",
                 "the buffer is computed straight in its destination");
    else if (replacement)
      reportDone(Stage::Planning, alloc.getLoc(), "copy",
                 "the buffer is an unchanged copy; its source is read instead");
    else
      continue;
    temporary.uses.eraseFrees();
    alloc.replaceAllUsesWith(replacement);
    replacements.insert(getRoot(replacement));
    replaced.emplace_back(alloc, replacement);
  }
  llvm::sort(replaced, [&](const auto &a, const auto &b) {
    return timeline.getTime(a.first) < timeline.getTime(b.first);
  });
  for (auto [alloc, replacement] : replaced)
    timeline.computeBefore(replacement, alloc);
  for (auto [alloc, replacement] : replaced)
    alloc.erase();
  eraseSelfCopies(block);
}

} // namespace tenure
