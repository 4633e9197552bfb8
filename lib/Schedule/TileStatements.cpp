// The part of TileEmitter that writes one statement for a whole tile.

#include "Polyhedral/Estimates.h"
#include "Schedule/Runs.h"
#include "Schedule/Shuffles.h"
#include "Schedule/Threads.h"
#include "Schedule/TileEmitter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenure::nest {

Value TileEmitter::toVector(Value value) {
  if (isa<VectorType>(value.getType()))
    return value;
  return vector::BroadcastOp::create(
      builder, VectorType::get(tile.lanes, value.getType()), value);
}

Value TileEmitter::extractLane(Value value, const Expr &lane) {
  if (!isa<VectorType>(value.getType()))
    return value;
  if (lane.isConstant())
    return vector::ExtractOp::create(builder, value, lane.getConstant());
  return vector::ExtractOp::create(builder, value,
                                   OpFoldResult(indices.emit(lane)));
}

Expr TileEmitter::moveTo(const Expr &expr, Place place, const Expr &lane) {
  Expr moved = expr;
  auto shift = [&](const Loop *loop, const Expr &offset) {
    if (loop && offset != 0)
      moved = model.space.substitute(moved, loop->var,
                                     Expr::of(loop->var) + offset);
  };
  shift(tile.rowLoop, place.row);
  shift(tile.columnLoop, lane + place.column * tile.lanes);
  return moved;
}

/// Unused lanes repeat the last one in use, so that their addresses are valid.
Expr TileEmitter::clampLane(Place place, int lane) {
  return lastMask && place.column + 1 == tile.columns && lane > 0
             ? model.space.min(lane, lastLanes - 1)
             : lane;
}

Value TileEmitter::getMask(Place place, const Access &access) {
  bool isPanel = tile.locals.lookup(access.array).byColumn;
  return place.column + 1 == tile.columns && !isPanel ? lastMask : nullptr;
}

Value &TileEmitter::getRegister(ArrayId holder, Place place) {
  SmallVector<Value> &values = registers[holder];
  Variation variation = tile.locals.lookup(holder);
  int perRow = values.size() / (variation.byRow ? tile.rows : 1);
  return values[(variation.byRow ? place.row * perRow : 0) +
                (variation.byColumn ? place.column : 0)];
}

SmallVector<Value> TileEmitter::emitSubscripts(Progress &progress,
                                               const Access &access,
                                               Place place, const Expr &lane) {
  SmallVector<Value> subscripts;
  for (const Expr &subscript : access.subscripts)
    subscripts.push_back(indices.emit(moveTo(subscript, place, lane)));
  for (auto [subscript, addend] : llvm::zip(subscripts, access.addends))
    if (addend >= 0)
      subscript = builder.createOrFold<arith::AddIOp>(
          extractLane(getValue(progress, addend, place), lane), subscript);
  return subscripts;
}

/// Where the vector starts that `access` walks in the trips of the loop
/// `along`.
std::pair<Value, SmallVector<Value>>
TileEmitter::emitVectorAddress(Progress &progress, const Access &access,
                               Place place, VarId along, const Expr &lane) {
  Value memref = getStorage(access.array);
  bool isPanel = tile.locals.lookup(access.array).byColumn;
  if (!isPanel && crossesRows(model.space, access, along)) {
    ReassociationIndices all =
        llvm::to_vector<2>(llvm::seq<int64_t>(access.subscripts.size()));
    return {
        memref::CollapseShapeOp::create(
            builder, memref, ArrayRef<ReassociationIndices>(&all, 1)),
        {indices.emit(moveTo(*getRowMajorIndex(model, access), place, lane))}};
  }
  SmallVector<Value> subscripts = emitSubscripts(progress, access, place, lane);
  if (isPanel)
    subscripts.push_back(indices.emit(place.column * tile.lanes));
  return {memref, subscripts};
}

TileEmitter::LoadKey TileEmitter::getLoadKey(const Access &access,
                                             Place place) {
  LoadKey key = {access.array, {}};
  for (const Expr &subscript : access.subscripts)
    key.second.append({moveTo(subscript, place), moveTo(subscript, place, 1)});
  if (tile.locals.lookup(access.array).byColumn)
    key.second.push_back(place.column);
  if (getMask(place, access) &&
      tile.getVariation(model.space, access, {}).byColumn)
    key.second.push_back(lastLanes);
  return key;
}

Value TileEmitter::emitIndex(const Expr &index, Place place) {
  if (!tile.getVariation(model.space, index).byColumn)
    return indices.emit(moveTo(index, place));
  auto type = VectorType::get(tile.lanes, builder.getIndexType());
  if (std::optional<int64_t> slope =
          model.space.getSlope(index, tile.columnLoop->var)) {
    auto offsets =
        llvm::map_to_vector(llvm::seq<int64_t>(tile.lanes),
                            [&](int64_t lane) { return lane * *slope; });
    Value start = toVector(indices.emit(moveTo(index, place)));
    return arith::AddIOp::create(
        builder, start,
        arith::ConstantOp::create(builder,
                                  builder.getIndexVectorAttr(offsets)));
  }
  auto lanes = llvm::map_to_vector(llvm::seq(tile.lanes), [&](int lane) {
    return indices.emit(moveTo(index, place, clampLane(place, lane)));
  });
  return vector::FromElementsOp::create(builder, type, lanes);
}

/// Reads all that the run of `step` needs in this row of the tile, in whole
/// vectors and without touching anything outside it, and picks out the lanes.
Value TileEmitter::emitFromRun(Progress &progress, const Step &step,
                               Place place, int64_t stride, Run run) {
  auto type = VectorType::get(tile.lanes, step.type);
  int64_t reach = ((tile.columns - bool(lastMask)) * tile.lanes - 1) * stride;
  int64_t first = run.low + std::min<int64_t>(reach, 0),
          end = run.high + std::max<int64_t>(reach, 0) + 1;
  auto load = [&](int64_t offset) {
    // What is known of memory, by the last subscript counted on beyond its row.
    Access start = step.access;
    start.subscripts.back() = start.subscripts.back() + offset;
    LoadKey key = getLoadKey(start, {place.row, 0});
    key.second.push_back(tile.lanes);
    Value &vector = loaded[key];
    if (!vector) {
      auto [memref, subscripts] = emitVectorAddress(
          progress, start, {place.row, 0}, tile.columnLoop->var);
      vector = vector::LoadOp::create(builder, type, memref, subscripts);
      if (stride == 1 && (offset - first) % tile.lanes == 0)
        prefetchAhead(start, memref, subscripts);
    }
    return vector;
  };
  return pickLanes(builder, tile.lanes, first, end,
                   place.column * tile.lanes * stride, stride, load);
}

Value TileEmitter::emitGather(Progress &progress, const Step &step,
                              Place place) {
  const Access &access = step.access;
  auto type = VectorType::get(tile.lanes, step.type);
  SmallVector<Value> parts;
  if (!tile.readsAcross(model, access)) {
    for (int lane = 0; lane < tile.lanes; ++lane)
      parts.push_back(memref::LoadOp::create(
          builder, getStorage(access.array),
          emitSubscripts(progress, access, place, clampLane(place, lane))));
    return vector::FromElementsOp::create(builder, type, parts);
  }
  Place corner = {place.row / tile.lanes * tile.lanes, place.column};
  for (int lane = 0; lane < tile.lanes; ++lane) {
    auto [memref, subscripts] = emitVectorAddress(
        progress, access, corner, tile.rowLoop->var, clampLane(place, lane));
    parts.push_back(vector::LoadOp::create(builder, type, memref, subscripts));
  }
  parts = transpose(builder, std::move(parts));
  for (auto [row, part] : llvm::enumerate(parts))
    loaded[getLoadKey(access, {corner.row + int(row), place.column})] = part;
  return parts[place.row - corner.row];
}

/// A tile of many rows is more streams than the hardware follows by itself, and
/// a stencil has so many loads for each new line that few misses overlap.
/// Stores count too: they leave the core in order, so one miss holds up all.
void TileEmitter::prefetchAhead(const Access &access, Value memref,
                                SmallVector<Value> subscripts, int64_t column) {
  constexpr int manyRows = 4;
  int64_t elementBytes = model.arrays[access.array].getElementBytes();
  bool startsLine = column * tile.lanes * elementBytes % cacheLineBytes == 0;
  if (!startsLine || tile.columnLoop->hasInnerLoop() || !access.isAffine() ||
      estimateBytes(model, access.array) <= target.l2Bytes)
    return;
  bool isTall =
      tile.rows >= manyRows && tile.getVariation(model.space, access, {}).byRow;
  if (!isTall && (tile.rows > 1 || !isStencil(model, *tile.columnLoop)))
    return;
  // A narrow vector needs the load ports more than lines that were just used.
  if (!isTall && target.vectorBits < lineVectorBits &&
      trailsAnotherLoad(*tile.columnLoop, access))
    return;
  int64_t distance = isTall ? 512 : 2048;
  Value ahead = indices.emit(distance / elementBytes);
  subscripts.back() = arith::AddIOp::create(builder, subscripts.back(), ahead);
  memref::PrefetchOp::create(builder, memref, subscripts, /*isWrite=*/false,
                             /*localityHint=*/3,
                             /*isDataCache=*/true);
}

void TileEmitter::emitPrefetches(const Access &access) {
  constexpr unsigned intoSecondLevel = 2;
  for (int row : llvm::seq(tile.rows))
    for (int column : llvm::seq(tile.columns))
      memref::PrefetchOp::create(
          builder, getStorage(access.array),
          llvm::map_to_vector(access.subscripts,
                              [&](const Expr &subscript) {
                                return indices.emit(
                                    moveTo(subscript, {row, column}));
                              }),
          /*isWrite=*/false, intoSecondLevel,
          /*isDataCache=*/true);
}

Value TileEmitter::emitLoad(Progress &progress, const Step &step, Place place) {
  const Access &access = step.access;
  if (model.arrays[access.array].isRegister())
    return getRegister(access.array, place);
  std::optional<LoadKey> key;
  if (access.isAffine())
    if (auto entry = loaded.find(key.emplace(getLoadKey(access, place)));
        entry != loaded.end())
      return entry->second;

  Value value;
  Walk walk = tile.getColumnWalk(model, access, progress.variations);
  int64_t stride = walk == Walk::Still || getMask(place, access) ||
                           tile.locals.lookup(access.array).byColumn
                       ? 0
                       : tile.getShortStride(model, access);
  Run run = stride ? findRun(model, tile, progress.statement, access) : Run();
  // Narrow vectors take two instructions for a shuffle, and fewer of their
  // loads span lines.
  bool sharesLoads = target.vectorBits >= lineVectorBits
                         ? run.size > 1
                         : run.size > 2 && tile.columns > 1;
  if (stride && (stride != 1 || sharesLoads)) {
    value = emitFromRun(progress, step, place, stride, run);
  } else if (walk == Walk::Still) {
    value = memref::LoadOp::create(builder, getStorage(access.array),
                                   emitSubscripts(progress, access, place));
  } else if (walk == Walk::Scattered) {
    value = emitGather(progress, step, place);
  } else {
    auto type = VectorType::get(tile.lanes, step.type);
    auto [memref, subscripts] =
        emitVectorAddress(progress, access, place, tile.columnLoop->var);
    if (Value mask = getMask(place, access))
      value = vector::MaskedLoadOp::create(
          builder, type, memref, subscripts, mask,
          arith::ConstantOp::create(builder, builder.getZeroAttr(type)));
    else {
      value = vector::LoadOp::create(builder, type, memref, subscripts);
      prefetchAhead(access, memref, subscripts, place.column);
    }
  }
  if (key)
    loaded[*key] = value;
  return value;
}

/// Runs the op of `step`, on vectors if some operand is one.
Value TileEmitter::compute(const Step &step, SmallVector<Value> operands) {
  auto isVector = [](Value value) { return isa<VectorType>(value.getType()); };
  const Value *vector = llvm::find_if(operands, isVector);
  if (vector == operands.end())
    return emitCompute(step, operands);
  auto type = cast<VectorType>(vector->getType());
  for (Value &operand : operands)
    if (!isVector(operand))
      operand = vector::BroadcastOp::create(
          builder, type.clone(operand.getType()), operand);
  Value value = emitCompute(step, operands);
  for (Value result : value.getDefiningOp()->getResults())
    result.setType(type.clone(result.getType()));
  return value;
}

Value TileEmitter::getValue(Progress &progress, int position, Place place) {
  Variation variation = progress.variations[position];
  place = {variation.byRow ? place.row : 0,
           variation.byColumn ? place.column : 0};
  std::tuple key(position, place.row, place.column);
  if (Value known = progress.values.lookup(key))
    return known;
  const Step &step = progress.statement.steps[position];
  Value value;
  if (step.kind == Step::Kind::Outer)
    value = replacements.lookupOrDefault(step.value);
  else if (step.kind == Step::Kind::Index)
    value = emitIndex(step.getIndex(), place);
  else if (step.kind == Step::Kind::Load)
    value = emitLoad(progress, step, place);
  else
    value = compute(step, llvm::map_to_vector(step.operands, [&](int operand) {
                      return getValue(progress, operand, place);
                    }));
  return progress.values[key] = value;
}

void TileEmitter::emitStore(Progress &progress, Value value, Place place) {
  const Access &access = progress.statement.getTarget();
  Walk walk = tile.getColumnWalk(model, access, progress.variations);
  if (walk == Walk::Unit) {
    auto [memref, subscripts] =
        emitVectorAddress(progress, access, place, tile.columnLoop->var);
    Value mask = getMask(place, access);
    if (!mask) {
      prefetchAhead(access, memref, subscripts, place.column);
      vector::StoreOp::create(builder, value, memref, subscripts);
    } else if (target.vectorBits < lineVectorBits)
      storeLeadingLanes(builder, value, indices.emit(lastLanes), memref,
                        subscripts);
    else
      vector::MaskedStoreOp::create(builder, memref, subscripts, mask, value);
    return;
  }
  for (int count = 0; count < tile.lanes; ++count) {
    Expr lane = clampLane(place, count);
    if (lane.isConstant() && lane != count)
      break;
    Value element = extractLane(value, lane);
    memref::StoreOp::create(builder, element, getStorage(access.array),
                            emitSubscripts(progress, access, place, lane));
  }
}

void TileEmitter::emitStatement(const Statement &statement) {
  if (warmingUp && !isWarmUp(model, *warmingUp, statement))
    return;
  if (!tile.rowLoop && !tile.columnLoop)
    return Emitter::emitStatement(statement);
  Progress progress = {statement, tile.getVariations(model.space, statement),
                       decltype(Progress::values)()};
  if (tile.isReduction(model, statement))
    return getAssociativeOp(statement) ? emitPartialTotals(progress)
                                       : emitOrderedTotals(progress);

  const Access &write = statement.getTarget();
  bool isRegister = model.arrays[write.array].isRegister();
  SmallVector<std::pair<LoadKey, Value>> stored;
  // What the shorter side shares has to stay in registers; the other passes by.
  for (int count = 0; count < tile.rows * tile.columns; ++count) {
    Place place = tile.rows >= tile.columns
                      ? Place{count / tile.columns, count % tile.columns}
                      : Place{count % tile.rows, count / tile.rows};
    Value value = getValue(progress, statement.operands[0], place);
    if (tile.columnLoop)
      value = toVector(value);
    if (isRegister)
      getRegister(write.array, place) = value;
    else
      emitStore(progress, value, place);
    if (!isRegister && write.isAffine())
      stored.emplace_back(getLoadKey(write, place), value);
  }
  std::erase_if(loaded, [&](const auto &entry) {
    ArrayId array = entry.first.first;
    return array == write.array || model.mayOverlap(array, write.array);
  });
  loaded.insert(stored.begin(), stored.end());
}

} // namespace tenure::nest
