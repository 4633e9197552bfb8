#include "Fusion/Contract.h"

#include "Polyhedral/Dependences.h"
#include "Polyhedral/Estimates.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

namespace tenure::nest {

namespace {
/// In trip `t`, one dimension is used from `start(t)` for `extent` elements.
struct Slice {
  size_t dimension;
  Expr start;
  int64_t pace, extent;

  bool slides() const { return extent > pace; }
};
} // namespace

static std::optional<Slice> findSlice(const Space &space, ArrayRef<Site> sites,
                                      VarId var, size_t dimension) {
  SubscriptParts first = splitSubscript(space, sites.front(), var, dimension);
  Interval used = Interval::none();
  for (const Site &site : sites) {
    SubscriptParts parts = splitSubscript(space, site, var, dimension);
    Expr offset = parts.shared - first.shared;
    if (parts.factor != first.factor || !offset.isConstant())
      return std::nullopt;
    used = used | (parts.rest + Interval::point(offset.getConstant()));
  }
  if (first.factor == 0 || !used.isBounded())
    return std::nullopt;
  return Slice{dimension,
               Expr::of(var) * first.factor + first.shared + used.low,
               std::abs(first.factor), used.high - used.low + 1};
}

static std::optional<Slice> findBestSlice(const Model &model,
                                          ArrayRef<Site> sites, VarId var) {
  const Array &array = model.arrays[sites.front().access->array];
  std::optional<Slice> best;
  for (auto [dimension, size] : llvm::enumerate(array.shape)) {
    std::optional<Slice> slice = findSlice(model.space, sites, var, dimension);
    if (slice && slice->extent < model.space.getRange(size).high &&
        (!best || (best->slides() && !slice->slides())))
      best = slice;
  }
  return best;
}

template <typename List>
static void dropUnitDimensions(List &list, ArrayRef<Expr> shape) {
  for (size_t dimension = list.size(); dimension-- > 0;)
    if (shape[dimension] == 1)
      list.erase(list.begin() + dimension);
}

static void applySlice(Model &model, Node &node, ArrayId id,
                       const Slice &slice) {
  model.retireBuffer(id);
  Array &array = model.arrays[id];
  array.isWindow = slice.slides();
  array.shape[slice.dimension] = slice.extent;
  forEachAccess(node, [&](Access &access, bool) {
    if (access.array != id)
      return;
    Expr &subscript = access.subscripts[slice.dimension];
    subscript = slice.slides() ? model.space.mod(subscript, slice.extent)
                               : subscript - slice.start;
    dropUnitDimensions(access.subscripts, array.shape);
    dropUnitDimensions(access.addends, array.shape);
  });
  llvm::erase(array.shape, 1);
}

/// Whether running the trips before some trip again would rebuild what that
/// trip finds in a window: no statement feeds itself or an earlier one.
static bool feedsOnlyForward(Model &model, ArrayRef<Site> sites, VarId var) {
  for (auto [position, read] : llvm::enumerate(sites))
    for (const Site &write : sites.drop_front(position))
      if (!read.isWrite && write.isWrite &&
          getDistance(model, write, var, read, var).high > 0)
        return false;
  return true;
}

/// Contracts those of `arrays` that it can in the loop `node`, which has all
/// their accesses, and returns those that have become local to it.
static SmallVector<ArrayId> contractIn(FusionContext &context, Node &node,
                                       ArrayRef<ArrayId> arrays,
                                       llvm::SetVector<ArrayId> &shrunk) {
  Model &model = context.model;
  Loop &loop = *node.asLoop();
  SmallVector<ArrayId> moved;
  int64_t warmUp = 0;
  bool canRestart = true;
  SmallVector<Site, 0> allSites = getSites(node);
  for (ArrayId array : arrays) {
    auto sites = llvm::filter_to_vector<0>(allSites, [&](const Site &site) {
      return site.access->array == array;
    });
    std::optional<Slice> slice = findBestSlice(model, sites, loop.var);
    if (!slice ||
        (slice->slides() && !loop.hasInnerLoop() && !context.options.maximal))
      continue;
    if (slice->slides()) {
      warmUp += (slice->extent - 1) / slice->pace;
      canRestart &= feedsOnlyForward(model, sites, loop.var);
    } else {
      moved.push_back(array);
    }
    applySlice(model, node, array, *slice);
    shrunk.insert(array);
    node.origin = nullptr;
  }
  // Any other use of a window is a dependence between trips.
  if (warmUp) {
    loop.isDeclaredParallel = false;
    loop.warmUp = canRestart ? warmUp : 0;
  }
  llvm::append_range(loop.locals, moved);
  return moved;
}

static void finish(FusionContext &context, ArrayId id, double bytesBefore) {
  Array &array = context.model.arrays[id];
  auto bytes = int64_t(estimateBytes(context.model, id));
  bool isStatic = llvm::all_of(array.shape, std::mem_fn(&Expr::isConstant));
  const FusePassOptions &options = context.options;
  if (options.fastMemSpace && isStatic &&
      llvm::divideCeil(bytes, 1024) <= options.localBufThreshold)
    array.memorySpace = mlir::IntegerAttr::get(
        mlir::IntegerType::get(array.location.getContext(), 64),
        options.fastMemSpace);
  SmallVector<Metric> metrics;
  if (isStatic && bytesBefore > 0)
    metrics = {{"bytes-before", int64_t(bytesBefore)}, {"bytes-after", bytes}};
  context.done(array.location, "contract",
               array.isWindow ? "folded the buffer into a rolling window"
               : array.shape.empty()
                   ? "replaced the buffer with a scalar"
                   : "shrank the buffer to what one trip uses",
               metrics);
}

void contractLinks(FusionContext &context) {
  Model &model = context.model;
  llvm::DenseMap<ArrayId, double> staticBytes;
  for (ArrayId link : context.links)
    if (llvm::all_of(model.arrays[link].shape, std::mem_fn(&Expr::isConstant)))
      staticBytes[link] = estimateBytes(model, link);

  llvm::SetVector<ArrayId> shrunk;
  rewriteSiblings({model.nodes, nullptr}, [&](Siblings siblings) {
    // The one sibling that uses each link, or null if several do.
    llvm::MapVector<ArrayId, Node *> soleUser;
    for (Node &node : siblings.nodes)
      if (!node.isFixed())
        forEachAccess(node, [&](const Access &access, bool) {
          if (context.links.contains(access.array))
            if (auto [entry, isNew] = soleUser.insert({access.array, &node});
                entry->second != &node)
              entry->second = nullptr;
        });
    llvm::MapVector<Node *, SmallVector<ArrayId>> arraysOf;
    for (auto [array, node] : soleUser)
      if (node && node->asLoop() && siblings.declares(model, array) &&
          !model.arrays[array].isWindow)
        arraysOf[node].push_back(array);
    size_t before = shrunk.size();
    bool changed = false;
    for (auto &[node, arrays] : arraysOf) {
      llvm::DenseSet<ArrayId> inner;
      forEachNode(*node, [&](const Node &part) {
        if (part.asLoop())
          inner.insert_range(part.asLoop()->locals);
      });
      llvm::erase_if(arrays, [&](ArrayId id) { return inner.contains(id); });
      for (ArrayId array : contractIn(context, *node, arrays, shrunk)) {
        if (siblings.owner)
          llvm::erase(siblings.owner->locals, array);
        changed = true;
      }
    }
    return changed || shrunk.size() != before;
  });
  for (ArrayId array : shrunk)
    finish(context, array, staticBytes.lookup(array));
}

} // namespace tenure::nest
