// The part of TileEmitter that runs up totals along the vector loop.
//
// If the order of the terms is free, each lane keeps a partial total. If not,
// the terms are still computed in vectors but are taken in order: for as many
// rows as there are lanes at once, after a transpose, or else one by one.

#include "Schedule/Shuffles.h"
#include "Schedule/TileEmitter.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenure::nest {

/// What a partial total starts from, given that the real one is `total`.
static Value getStart(ImplicitLocOpBuilder &builder, Operation *op,
                      Value total) {
  Type type = total.getType();
  TypedAttr neutral;
  if (isa<arith::AddFOp>(op))
    neutral = builder.getFloatAttr(type, -0.0);
  else if (isa<arith::AddIOp, arith::XOrIOp>(op))
    neutral = builder.getZeroAttr(type);
  else if (isa<arith::MulFOp, arith::MulIOp>(op))
    neutral = builder.getOneAttr(type);
  // For the other ops, counting a term twice changes nothing.
  return neutral ? arith::ConstantOp::create(builder, neutral) : total;
}

void TileEmitter::startReduction(const Loop &loop, const Statement &statement) {
  SmallVector<Value> &totals = registers[statement.getTarget().array];
  auto type = VectorType::get(loop.lanes, totals[0].getType());
  SmallVector<Value> vectors;
  if (Operation *op = getAssociativeOp(statement)) {
    for (Value total : totals)
      vectors.append(loop.copies,
                     vector::BroadcastOp::create(builder, type,
                                                 getStart(builder, op, total)));
  } else if (getRowsPerTotal(loop.lanes) > 1) {
    for (int row = 0; row < tile.rows; row += loop.lanes)
      vectors.push_back(vector::FromElementsOp::create(
          builder, type, ArrayRef(totals).slice(row, loop.lanes)));
  } else {
    return;
  }
  totals = std::move(vectors);
}

void TileEmitter::finishReduction(const Loop &loop, const Statement &statement,
                                  ArrayRef<Value> before) {
  SmallVector<Value> &totals = registers[statement.getTarget().array];
  SmallVector<Value> scalars;
  auto combine = [&](Value first, Value second) {
    return compute(statement.steps[statement.operands[0]], {first, second});
  };
  int group = getRowsPerTotal(loop.lanes);
  for (int row = 0; row < tile.rows; ++row) {
    if (!getAssociativeOp(statement)) {
      scalars.push_back(extractLane(totals[row / group], row % group));
      continue;
    }
    Value partial = totals[row * loop.copies];
    for (int column = 1; column < loop.copies; ++column)
      partial = combine(partial, totals[row * loop.copies + column]);
    scalars.push_back(
        combine(before[row], foldLanes(builder, partial, combine)));
  }
  totals = std::move(scalars);
}

void TileEmitter::emitPartialTotals(Progress &progress) {
  const Statement &statement = progress.statement;
  const Step &last = statement.steps[statement.operands[0]];
  int term = last.operands[findSerialSteps(statement)[last.operands[0]]];
  SmallVector<Value> &totals = registers[statement.getTarget().array];
  for (int row = 0; row < tile.rows; ++row)
    for (int column = 0; column < tile.columns; ++column) {
      Value &total = totals[row * tile.columnLoop->copies + column];
      Value next =
          compute(last, {total, getValue(progress, term, {row, column})});
      Value mask = getMask({row, column}, statement.getTarget());
      total = mask ? arith::SelectOp::create(builder, mask, next, total) : next;
    }
}

void TileEmitter::emitOrderedTotals(Progress &progress) {
  const Statement &statement = progress.statement;
  SmallVector<bool> isSerial = findSerialSteps(statement);
  int group = getRowsPerTotal(tile.lanes);

  // For each lane, the value of a step that is no part of the chain.
  auto getByLane = [&](int step, Place corner) {
    SmallVector<Value> rows;
    for (int row = 0; row < group; ++row)
      rows.push_back(
          getValue(progress, step, {corner.row + row, corner.column}));
    if (group == 1)
      return llvm::map_to_vector(llvm::seq(tile.lanes), [&](int lane) {
        return extractLane(rows[0], lane);
      });
    for (Value &row : rows)
      row = toVector(row);
    return transpose(builder, std::move(rows));
  };

  for (int column = 0; column < tile.columns; ++column)
    for (int row = 0; row < tile.rows; row += group) {
      Value &total = registers[statement.getTarget().array][row / group];
      llvm::SmallDenseMap<int, SmallVector<Value>> terms;
      for (int lane = 0; lane < tile.lanes; ++lane) {
        Expr clamped = clampLane({row, column}, lane);
        if (clamped.isConstant() && clamped != lane)
          break;
        SmallVector<Value> chain(statement.steps.size());
        auto get = [&](int step) {
          if (isSerial[step])
            return chain[step];
          if (!terms.contains(step))
            terms[step] = getByLane(step, {row, column});
          return terms[step][lane];
        };
        for (auto [position, step] : llvm::enumerate(statement.steps))
          if (isSerial[position])
            chain[position] =
                step.kind == Step::Kind::Load
                    ? total
                    : compute(step, llvm::map_to_vector(step.operands, get));
        Value next = get(statement.operands[0]);
        if (!clamped.isConstant()) {
          Value used = indices.emit(lastLanes);
          next = arith::SelectOp::create(
              builder,
              arith::CmpIOp::create(builder, arith::CmpIPredicate::sgt, used,
                                    indices.emit(lane)),
              next, total);
        }
        total = next;
      }
    }
}

} // namespace tenure::nest
