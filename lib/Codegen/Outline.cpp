
#include "tenure/Codegen/Passes.h"

#include "Dialect/Marks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

#include <map>

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_OUTLINEPASS
#include "tenure/Codegen/Passes.h.inc"

static unsigned countOps(Operation *root) {
  unsigned count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

/// Whether `value` is a small stack buffer that only `nest` uses, and `nest`
/// runs once with it. LLVM keeps such a buffer in registers only if it sees the
/// allocation.
static bool isPrivateScratch(Value value, Operation *nest) {
  auto alloca = value.getDefiningOp<memref::AllocaOp>();
  if (!alloca || alloca->getNumOperands() != 0 ||
      nest->getParentOfType<LoopLikeOpInterface>() ||
      !nest->getParentOfType<FunctionOpInterface>()
           .getFunctionBody()
           .hasOneBlock() ||
      llvm::any_of(nest->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return false;
  return llvm::all_of(value.getUsers(), [&](Operation *user) {
    return nest->isProperAncestor(user);
  });
}

/// Whether `nest` means the same in a function that is compiled on its own.
static bool canBeKernel(Operation *nest, SymbolTable &symbols) {
  auto check = [&](Operation *op) {
    if (op->getName().getDialectNamespace() == "llvm" ||
        isa<memref::GetGlobalOp, func::ConstantOp>(op))
      return WalkResult::interrupt();
    if (auto call = dyn_cast<func::CallOp>(op))
      if (!symbols.lookup<func::FuncOp>(call.getCallee()).isExternal())
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  // A stack buffer that leaves the nest would die with the kernel's frame.
  return llvm::none_of(nest->getResultTypes(), llvm::IsaPred<BaseMemRefType>) &&
         !nest->walk(check).wasInterrupted();
}

/// Appends the loops that `block` runs directly, or under conditions.
static void collectNests(Block &block, SmallVectorImpl<Operation *> &nests) {
  for (Operation &op : block) {
    if (isa<LoopLikeOpInterface>(op))
      nests.push_back(&op);
    else if (isa<scf::IfOp>(op))
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          collectNests(inner, nests);
  }
}

namespace {
class Outliner {
public:
  explicit Outliner(ModuleOp module) : symbols(module) {}

  void outlineKernel(Operation *nest);
  void outlineThreaded(scf::ParallelOp loop);

private:
  /// A function under construction, and what its caller must pass.
  struct Draft {
    OwningOpRef<func::FuncOp> function;
    SmallVector<Value> arguments;
    IRMapping mapping;
    OpBuilder builder;

    Draft(Operation *origin, StringRef name);
    Value addArgument(Value value);
    /// Makes `value` available: constants are copied, the rest is passed.
    void capture(Value value);
    void finish(ValueRange results);
  };

  /// Adds `function` to the module, unless an equal one is there already.
  func::FuncOp intern(OwningOpRef<func::FuncOp> function);

  SymbolTable symbols;
  std::multimap<size_t, func::FuncOp> functionsByHash;
};
} // namespace

Outliner::Draft::Draft(Operation *origin, StringRef name)
    : builder(origin->getContext()) {
  function = func::FuncOp::create(origin->getLoc(), name,
                                  builder.getFunctionType({}, {}));
  function->setPrivate();
  (*function)->setAttr(name, builder.getUnitAttr());
  builder.setInsertionPointToStart(function->addEntryBlock());
}

Value Outliner::Draft::addArgument(Value value) {
  arguments.push_back(value);
  return function->front().addArgument(value.getType(), value.getLoc());
}

void Outliner::Draft::capture(Value value) {
  if (mapping.contains(value))
    return;
  Operation *definition = value.getDefiningOp();
  if (definition && definition->hasTrait<OpTrait::ConstantLike>())
    builder.clone(*definition, mapping);
  else
    mapping.map(value, addArgument(value));
}

void Outliner::Draft::finish(ValueRange results) {
  func::ReturnOp::create(builder, function->getLoc(), results);
  function->setType(builder.getFunctionType(
      function->front().getArgumentTypes(), results.getTypes()));
}

func::FuncOp Outliner::intern(OwningOpRef<func::FuncOp> function) {
  constexpr auto flags = OperationEquivalence::IgnoreLocations;
  llvm::hash_code hash = llvm::hash_combine(function->getFunctionType(),
                                            function->getSymNameAttr());
  function->getBody().walk([&](Operation *op) {
    hash = llvm::hash_combine(
        hash, OperationEquivalence::computeHash(
                  op, OperationEquivalence::ignoreHashValue,
                  OperationEquivalence::ignoreHashValue, flags));
  });
  for (auto [key, other] : llvm::make_range(functionsByHash.equal_range(hash)))
    if (other->hasAttr(function->getSymName()) &&
        OperationEquivalence::isRegionEquivalentTo(&other.getBody(),
                                                   &function->getBody(), flags))
      return other;
  func::FuncOp added = function.release();
  added.setSymName(
      (added.getSymName() + "." + Twine(functionsByHash.size())).str());
  symbols.insert(added);
  functionsByHash.emplace(hash, added);
  return added;
}

void Outliner::outlineKernel(Operation *nest) {
  constexpr unsigned minKernelOps = 8;
  if (countOps(nest) < minKernelOps || !canBeKernel(nest, symbols))
    return;
  SetVector<Value> used(nest->operand_begin(), nest->operand_end());
  getUsedValuesDefinedAbove(nest->getRegions(), used);
  Draft draft(nest, kernelAttrName);
  for (Value value : used) {
    if (isPrivateScratch(value, nest))
      draft.builder.clone(*value.getDefiningOp(), draft.mapping);
    else
      draft.capture(value);
  }
  draft.finish(draft.builder.clone(*nest, draft.mapping)->getResults());

  OpBuilder builder(nest);
  nest->replaceAllUsesWith(
      func::CallOp::create(builder, nest->getLoc(),
                           intern(std::move(draft.function)), draft.arguments));
  nest->erase();
}

void Outliner::outlineThreaded(scf::ParallelOp loop) {
  Location loc = loop.getLoc();
  Value lower = loop.getLowerBound().front(), step = loop.getStep().front();
  OpBuilder builder(loop);
  Value span = builder.createOrFold<arith::SubIOp>(
      loc, loop.getUpperBound().front(), lower);
  Value count = builder.createOrFold<arith::CeilDivSIOp>(loc, span, step);

  Draft draft(loop, threadedAttrName);
  Value chunk = draft.addArgument(count);
  SetVector<Value> used;
  used.insert(lower);
  used.insert(step);
  getUsedValuesDefinedAbove(loop.getRegion(), used);
  for (Value value : used)
    draft.capture(value);
  Value offset = draft.builder.createOrFold<arith::MulIOp>(
      loc, chunk, draft.mapping.lookup(step));
  draft.mapping.map(loop.getInductionVars().front(),
                    draft.builder.createOrFold<arith::AddIOp>(
                        loc, offset, draft.mapping.lookup(lower)));
  for (Operation &op : loop.getBody()->without_terminator())
    draft.builder.clone(op, draft.mapping);
  draft.finish({});

  func::CallOp::create(builder, loc, intern(std::move(draft.function)),
                       draft.arguments);
  loop.erase();
}

namespace {
struct OutlinePass : impl::OutlinePassBase<OutlinePass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    Outliner outliner(module);
    if (countOps(module) >= minModuleOps) {
      SmallVector<Operation *> nests;
      for (auto function : module.getOps<FunctionOpInterface>())
        for (Block &block : function.getFunctionBody())
          collectNests(block, nests);
      for (Operation *nest : nests)
        outliner.outlineKernel(nest);
    }

    SmallVector<scf::ParallelOp> loops;
    module.walk([&](scf::ParallelOp loop) {
      if (loop->hasAttr(threadedAttrName) && loop.getNumLoops() == 1 &&
          loop.getNumResults() == 0)
        loops.push_back(loop);
    });
    for (scf::ParallelOp loop : loops)
      outliner.outlineThreaded(loop);
  }
};
} // namespace
} // namespace tenure
