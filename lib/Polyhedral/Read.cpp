#include "Polyhedral/Read.h"

#include "Analysis/Effects.h"
#include "Analysis/OpRules.h"
#include "Analysis/Roots.h"
#include "Dialect/Marks.h"
#include "Polyhedral/NestReader.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;

namespace tenure::nest {

/// Past this many pairs, all shared buffers are put in one overlap class.
static constexpr size_t maxOverlapQueries = 50000;

bool isNestKind(Operation *op) {
  if (isa<scf::ParallelOp>(op) && op->hasAttr(threadedAttrName))
    return false;
  return isa<affine::AffineForOp, affine::AffineParallelOp, scf::ForOp,
             scf::ParallelOp, scf::ForallOp, memref::CopyOp, linalg::LinalgOp>(
      op);
}

static bool isScalarAccess(Operation *op) {
  if (!isa<affine::AffineLoadOp, affine::AffineStoreOp, memref::LoadOp,
           memref::StoreOp>(op))
    return false;
  Value memref = op->getOperands().back();
  return isBuffer(memref) && isFreshAllocation(memref);
}

std::optional<Array> ArrayTable::describe(Value buffer) {
  auto type = cast<BaseMemRefType>(buffer.getType());
  Array array = {.elementType = type.getElementType(),
                 .location = buffer.getLoc(),
                 .buffer = buffer,
                 .memorySpace = type.getMemorySpace()};
  auto ranked = dyn_cast<MemRefType>(type);
  for (int64_t dimension = 0; ranked && dimension < type.getRank();
       ++dimension) {
    std::optional<Expr> size = indices.readSize(buffer, dimension);
    if (!size)
      return std::nullopt;
    array.shape.push_back(*size);
  }
  Operation *op = buffer.getDefiningOp();
  array.isLocal = isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(op) &&
                  ranked.getLayout().isIdentity() && !isManuallyDeallocated(op);
  array.needsFree = isa_and_nonnull<memref::AllocaOp>(op);
  array.isWindow = op && op->hasAttr(windowAttrName);
  return array;
}

ArrayId ArrayTable::get(Value buffer) {
  auto [entry, isNew] = known.try_emplace(buffer);
  if (!isNew)
    return entry->second;
  Array array = describe(buffer).value_or(
      Array{.elementType = getElementTypeOrSelf(buffer),
            .location = buffer.getLoc(),
            .buffer = buffer});
  array.isShared = model.overlap.isShared(buffer);
  array.isLocal &= !array.isShared && buffer.getParentBlock() == &model.block;
  return entry->second = model.addArray(std::move(array));
}

void ArrayTable::addEffects(Operation *op, Statement &statement) {
  llvm::SmallSetVector<ArrayId, 4> read, written;
  op->walk([&](Operation *inner) {
    OpEffects effects = getOwnEffects(inner);
    // Atomics order the accesses around them.
    if (effects.observable ||
        isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(inner))
      written.insert(worldArray);
    for (auto [kind, buffer] : effects.onBuffers) {
      Value root = getRoot(buffer);
      bool isInner = root.getDefiningOp() == op ||
                     op->isAncestor(root.getParentBlock()->getParentOp());
      if (!isInner)
        (kind == EffectKind::Read ? read : written).insert(get(root));
      else if (!isFreshAllocation(root))
        written.insert(worldArray);
    }
  });
  for (ArrayId array : read)
    statement.reads.push_back({.array = array, .isWhole = true});
  for (ArrayId array : written)
    statement.writes.push_back({.array = array, .isWhole = true});
}

namespace {
class BlockReader {
public:
  BlockReader(Model &model, ReadOptions options)
      : model(model), options(options), indices(model.space),
        arrays(model, indices) {}

  /// Returns the ops that are not nests.
  SmallVector<Operation *> readNests();
  /// Fills in the effects of those ops, and what is known of each array.
  void finish();

private:
  bool isOnlyUsedByNests(Array &array);
  void assignOverlapClasses();

  Model &model;
  ReadOptions options;
  IndexReader indices;
  ArrayTable arrays;
  llvm::DenseSet<Operation *> nests;
};
} // namespace

SmallVector<Operation *> BlockReader::readNests() {
  SmallVector<Operation *> others;
  for (Operation &op : llvm::drop_end(model.block)) {
    std::optional<std::vector<Node>> nodes;
    if (isNestKind(&op) || (options.absorbScalars && isScalarAccess(&op)))
      nodes = NestReader(model, indices, arrays, options).read(&op);
    if (!nodes) {
      others.push_back(&op);
      model.nodes.push_back({Statement{
          .kind = Statement::Kind::Fixed, .location = op.getLoc(), .op = &op}});
      model.nodes.back().origin = &op;
      continue;
    }
    if (nodes->size() == 1 && op.getNumResults() == 0)
      nodes->front().origin = &op;
    llvm::move(*nodes, std::back_inserter(model.nodes));
    model.sources.push_back(&op);
    nests.insert(&op);
  }
  return others;
}

bool BlockReader::isOnlyUsedByNests(Array &array) {
  SmallVector<Value> views = {array.buffer};
  while (!views.empty()) {
    Value view = views.pop_back_val();
    for (Operation *user : view.getUsers()) {
      if (nests.contains(model.block.findAncestorOpInBlock(*user)))
        continue;
      if (user->getBlock() != &model.block)
        return false;
      auto dim = dyn_cast<memref::DimOp>(user);
      if (isa<memref::DeallocOp>(user))
        array.needsFree = true;
      else if (user->getNumResults() == 1 &&
               getViewSource(user->getResult(0)) == view)
        views.push_back(user->getResult(0));
      else if (!dim || view != array.buffer || !dim.getConstantIndex())
        return false;
    }
  }
  return true;
}

void BlockReader::assignOverlapClasses() {
  llvm::IntEqClasses classes(model.arrays.size());
  llvm::DenseMap<Value, ArrayId> byRoot;
  SmallVector<ArrayId> shared, ambiguous;
  for (auto [id, array] : llvm::enumerate(model.arrays)) {
    if (!array.buffer)
      continue;
    auto [entry, isNew] = byRoot.try_emplace(getRoot(array.buffer), id);
    classes.join(entry->second, id);
    if (isNew && array.isShared)
      shared.push_back(id);
    if (isNew && !model.overlap.hasOwnIdentity(array.buffer))
      ambiguous.push_back(id);
  }
  bool askEachPair = shared.size() * ambiguous.size() <= maxOverlapQueries;
  auto rootOf = [&](ArrayId id) { return getRoot(model.arrays[id].buffer); };
  for (ArrayId first : ArrayRef(ambiguous).take_front(askEachPair ? -1 : 1))
    for (ArrayId second : shared)
      if (!askEachPair ||
          model.overlap.mayOverlap(rootOf(first), rootOf(second)))
        classes.join(first, second);
  for (auto [id, array] : llvm::enumerate(model.arrays))
    array.overlapClass = classes.findLeader(id);
}

void BlockReader::finish() {
  for (Node &node : model.nodes)
    if (node.isFixed()) {
      indices.enterNest(node.origin);
      arrays.addEffects(node.origin, *node.asStatement());
    }
  for (auto [id, array] : llvm::enumerate(model.arrays))
    if (array.buffer && array.isLocal)
      array.isLocal = !arrays.pinned.contains(id) && isOnlyUsedByNests(array);
  assignOverlapClasses();
}

/// Whether loops in the regions of `op` may be replaced by others.
static bool holdsOrdinaryCode(Operation *op) {
  return isa<FunctionOpInterface, memref::AllocaScopeOp>(op) ||
         llvm::is_contained({"builtin", "scf", "affine", "async"},
                            op->getName().getDialectNamespace());
}

void forEachModel(Operation *root, ReadOptions options,
                  function_ref<void(Model &)> visit,
                  function_ref<void(Operation *)> visitOtherLoop) {
  if (!holdsOrdinaryCode(root))
    return;
  for (Region &region : root->getRegions())
    for (Block &block : region) {
      bool hasNest = !isa<ModuleOp>(root) && llvm::any_of(block, [](auto &op) {
        return isNestKind(&op);
      });
      if (!hasNest) {
        for (Operation &op : block)
          forEachModel(&op, options, visit, visitOtherLoop);
        continue;
      }
      Model model(block);
      BlockReader reader(model, options);
      for (Operation *op : reader.readNests()) {
        if (visitOtherLoop && isNestKind(op))
          visitOtherLoop(op);
        forEachModel(op, options, visit, visitOtherLoop);
      }
      if (model.sources.empty())
        continue;
      reader.finish();
      visit(model);
    }
}

} // namespace tenure::nest
