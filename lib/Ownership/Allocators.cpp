#include "Ownership/Allocators.h"

#include "mlir/Dialect/Bufferization/IR/AllocationOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "tenure/Dialect/OwnershipInterface.h"

using namespace mlir;

namespace tenure {

static constexpr unsigned otherKinds = Ownership::maxAllocators - 1;

/// Builds the free that the allocating op asks for, if it asks for one.
static void buildCustomFree(OpBuilder &builder, Value buffer) {
  Operation *op = buffer.getDefiningOp();
  if (auto interface = dyn_cast<OwnershipOpInterface>(op))
    if (interface.buildFree(builder, buffer))
      return;
  if (auto interface = dyn_cast<bufferization::AllocationOpInterface>(op))
    if (interface.buildDealloc(builder, buffer))
      return;
  // The gpu dialect does not implement the interface.
  if (op->getName().getStringRef() == "gpu.alloc")
    builder.create(buffer.getLoc(), builder.getStringAttr("gpu.dealloc"),
                   buffer);
}

/// Null if memref.dealloc does the job.
Allocators::Recipe Allocators::getRecipe(Value buffer) {
  Operation *op = buffer.getDefiningOp();
  if (!op ||
      isa<memref::AllocOp, memref::ReallocOp, bufferization::CloneOp>(op))
    return nullptr;
  auto recipe = std::make_unique<Block>();
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(recipe.get());
  buildCustomFree(builder, buffer);
  if (llvm::all_of(*recipe, llvm::IsaPred<memref::DeallocOp>))
    return nullptr;
  Value argument = recipe->addArgument(buffer.getType(), buffer.getLoc());
  recipe->walk(
      [&](Operation *step) { step->replaceUsesOfWith(buffer, argument); });
  return recipe;
}

static bool isSameRecipe(Block &a, Block &b) {
  auto isSameOperand = [&](Value first, Value second) {
    return first == second ||
           (first.getParentBlock() == &a && second.getParentBlock() == &b);
  };
  return std::equal(
      a.begin(), a.end(), b.begin(), b.end(), [&](Operation &x, Operation &y) {
        return x.getName() == y.getName() && x.getNumRegions() == 0 &&
               x.getAttrDictionary() == y.getAttrDictionary() &&
               llvm::equal(x.getOperands(), y.getOperands(), isSameOperand);
      });
}

Ownership Allocators::getOwnership(Value buffer) {
  Recipe recipe = getRecipe(buffer);
  if (!recipe)
    return Ownership::owned();
  for (auto [index, known] : llvm::enumerate(recipes))
    if (isSameRecipe(*recipe, *known))
      return Ownership::owned(index + 1);
  if (recipes.size() + 1 == otherKinds)
    return Ownership::owned(otherKinds);
  recipes.push_back(std::move(recipe));
  return Ownership::owned(recipes.size());
}

/// Whether `value` plainly dominates the insertion point. Edges have been split
/// by now, so there is no dominator tree to ask.
static bool isInSight(Value value, OpBuilder &builder) {
  Block *block = builder.getInsertionBlock(), *home = value.getParentBlock();
  Operation *at = &*builder.getInsertionPoint();
  while (block->getParent() != home->getParent()) {
    at = block->getParentOp();
    if (at->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return false;
    block = at->getBlock();
  }
  if (block != home)
    return home->isEntryBlock();
  return !value.getDefiningOp() || value.getDefiningOp()->isBeforeInBlock(at);
}

static bool canFollow(Block &recipe, OpBuilder &builder) {
  return llvm::all_of(recipe, [&](Operation &step) {
    return llvm::all_of(step.getOperands(), [&](Value operand) {
      return operand.getParentBlock() == &recipe || isInSight(operand, builder);
    });
  });
}

void Allocators::buildFree(ImplicitLocOpBuilder &builder, unsigned allocator,
                           Value buffer, bool isOriginal) const {
  if (allocator == 0)
    return void(memref::DeallocOp::create(builder, buffer));
  if (isOriginal)
    return buildCustomFree(builder, buffer);
  if (allocator == otherKinds || !canFollow(*recipes[allocator - 1], builder)) {
    emitWarning(buffer.getLoc()) << "this buffer is never freed: what its "
                                    "allocator needs is not available here";
    return;
  }
  Block &recipe = *recipes[allocator - 1];
  IRMapping mapping;
  mapping.map(recipe.getArgument(0), buffer);
  for (Operation &step : recipe)
    builder.clone(step, mapping)->setLoc(builder.getLoc());
}

} // namespace tenure
