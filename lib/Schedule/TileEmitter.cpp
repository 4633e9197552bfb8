#include "Schedule/TileEmitter.h"

#include "Polyhedral/Estimates.h"
#include "Schedule/Chunks.h"
#include "Schedule/Threads.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenure::nest {

SmallVector<Value> TileEmitter::createUndefined(ArrayId holder) {
  Type type = model.arrays[holder].elementType;
  Variation variation = tile.locals.lookup(holder);
  if (variation.byColumn)
    type = VectorType::get(tile.lanes, type);
  return SmallVector<Value>(tile.getCount(variation), createPoison(type));
}

/// Runs `emit` with `extra`, and the arrays local to the loops under `root`
/// that no thread has to have for itself, allocated.
void TileEmitter::withScratch(const Loop &root, ArrayRef<ArrayId> extra,
                              function_ref<void()> emit) {
  SmallVector<std::pair<ArrayId, Value>> scratch;
  auto add = [&](ArrayId array, int64_t lanes) {
    scratch.emplace_back(array, storage.lookup(array));
    allocate(array, lanes);
  };
  SmallVector<VarId> inner;
  auto visit = [&](auto &self, const Loop &loop) -> void {
    inner.push_back(loop.var);
    for (ArrayId local : loop.locals) {
      const Array &array = model.arrays[local];
      if (array.isRegister() || storage.contains(local) ||
          llvm::any_of(array.shape, [&](const Expr &size) {
            return model.space.anyLeaf(size, [&](VarId var) {
              return llvm::is_contained(inner, var);
            });
          }))
        continue;
      add(local, loop.lanes > 1 ? loop.lanes * loop.copies : 0);
    }
    for (const Node &child : loop.body)
      if (child.asLoop() && !child.asLoop()->isThreaded)
        self(self, *child.asLoop());
    inner.pop_back();
  };
  for (ArrayId array : extra)
    add(array, 0);
  visit(visit, root);
  emit();
  for (auto [array, outer] : scratch) {
    release(array);
    if (outer)
      storage[array] = outer;
  }
}

void TileEmitter::emitTopLevel(const Node &node) {
  forgetLoads();
  const Loop *loop = node.asLoop();
  if (loop && !loop->isThreaded)
    withScratch(*loop, {}, [&] { emitNodes(node); });
  else
    emitNodes(node);
}

void TileEmitter::emitLoop(const Loop &loop) {
  if (loop.isThreaded)
    emitChunks(loop);
  else if (loop.lanes > 1)
    withScratch(loop, {}, [&] { emitTiles(loop, loop.lower, loop.upper); });
  else
    emitTiles(loop, loop.lower, loop.upper);
}

void TileEmitter::emitTile(const Loop &loop, int count, const Expr &used) {
  llvm::SaveAndRestore outerTile(tile);
  llvm::SaveAndRestore outerLanes(lastLanes);
  llvm::SaveAndRestore outerMask(lastMask);
  tile.enter(loop, count);
  if (loop.lanes > 1) {
    lastLanes = used;
    auto type = VectorType::get(loop.lanes, builder.getI1Type());
    if (used != loop.lanes)
      lastMask =
          vector::CreateMaskOp::create(builder, type, indices.emit(used));
  }
  if (!lastMask)
    for (const Access &access : loop.prefetches)
      emitPrefetches(access);
  emitBody(loop);
}

void TileEmitter::emitTiles(const Loop &loop, const Expr &lower,
                            const Expr &upper) {
  Space &space = model.space;
  int64_t lanes = loop.lanes, size = lanes * loop.copies;
  auto emitPart = [&](const Expr &from, const Expr &to, int64_t step, int count,
                      const Expr &used) {
    if (space.getRange(to - from).high > 0)
      emitRange(loop, from, to, step, [&] { emitTile(loop, count, used); });
  };
  if (size == 1)
    return emitPart(lower, upper, 1, 1, 1);

  SmallVector<std::pair<const Statement *, SmallVector<Value>>> totals;
  for (const Node &child : loop.body)
    if (const Statement *statement = child.asStatement();
        statement && lanes > 1 &&
        registers.contains(statement->getTarget().array)) {
      totals.emplace_back(statement, registers[statement->getTarget().array]);
      startReduction(loop, *statement);
    }

  Expr extent = space.max(upper - lower, 0);
  Expr end = lower + space.floorDiv(extent, size) * size;
  Expr rest = extent - (end - lower);
  emitPart(lower, end, size, loop.copies, lanes);
  if (!rest.isConstant()) {
    Expr last = lower + space.floorDiv(extent, lanes) * lanes;
    emitPart(end, last, lanes, 1, lanes);
    if (lanes > 1)
      emitPart(last, upper, lanes, 1, space.mod(extent, lanes));
  } else if (int64_t left = rest.getConstant()) {
    emitPart(end, upper, size, llvm::divideCeil(left, lanes),
             (left - 1) % lanes + 1);
  }
  for (auto &[statement, before] : totals)
    finishReduction(loop, *statement, before);
}

/// The work of `loop` at run time, with inner loops as long as in middle trips.
Value TileEmitter::emitWork(const Loop &loop,
                            llvm::DenseMap<VarId, Expr> &middles) {
  Space &space = model.space;
  auto resolve = [&](const Expr &expr) {
    return space.substitute(expr, [&](VarId var) {
      auto entry = middles.find(var);
      return entry == middles.end() ? nullptr : &entry->second;
    });
  };
  Expr lower = resolve(loop.lower), upper = resolve(loop.upper);
  middles[loop.var] = space.floorDiv(lower + upper, 2);
  double own = 0;
  for (const Node &child : loop.body)
    own += child.asLoop() ? 0 : estimateWork(space, child);
  Value work = indices.emit(int64_t(own));
  for (const Node &child : loop.body)
    if (const Loop *inner = child.asLoop())
      work =
          builder.createOrFold<arith::AddIOp>(work, emitWork(*inner, middles));
  return builder.createOrFold<arith::MulIOp>(
      work, indices.emit(space.max(upper - lower, 0)));
}

void TileEmitter::emitChunks(const Loop &loop) {
  Space &space = model.space;
  int64_t size = int64_t(loop.lanes) * loop.copies;
  // The cycles of the guessed sizes, scaled to the real ones.
  Node node = {loop};
  double workPerChunk = estimateWork(space, node) /
                        estimateCycles(model, target, node) * cyclesPerChunk;
  llvm::DenseMap<VarId, Expr> middles;
  Value work = emitWork(loop, middles);
  ChunkRequest request = {
      indices.emit(space.ceilDiv(space.max(loop.getExtent(), 0), size)),
      builder.createOrFold<arith::DivUIOp>(
          work, indices.emit(int64_t(workPerChunk) + 1)),
      target.threads, /*isCostly=*/loop.warmUp > 0};
  emitChunkLoop(builder, request, [&](Value first, Value end) {
    IndexEmitter::Scope scope(indices);
    emitChunk(loop, loop.lower + space.getSymbol(first) * size,
              loop.lower + space.getSymbol(end) * size);
  });
}

void TileEmitter::emitChunk(const Loop &loop, const Expr &lower,
                            const Expr &upper) {
  Space &space = model.space;
  int64_t size = int64_t(loop.lanes) * loop.copies;
  forgetLoads();
  withScratch(loop, getWindows(model, loop), [&] {
    if (loop.warmUp) {
      llvm::SaveAndRestore warming(warmingUp, &loop);
      emitTiles(loop, space.max(lower - loop.warmUp, loop.lower), lower);
    }
    if (!loop.getExtent().isConstant())
      return emitTiles(loop, lower, space.min(upper, loop.upper));
    // The last chunk also has the remainder, whose size is known.
    Expr end = loop.lower + loop.getExtent().getConstant() / size * size;
    emitRange(loop, lower, space.min(upper, end), size,
              [&] { emitTile(loop, loop.copies, loop.lanes); });
    if (int64_t left = (loop.upper - end).getConstant())
      emitRange(loop, end, space.min(upper, loop.upper), size, [&] {
        emitTile(loop, llvm::divideCeil(left, loop.lanes),
                 (left - 1) % loop.lanes + 1);
      });
  });
  forgetLoads();
}

} // namespace tenure::nest
