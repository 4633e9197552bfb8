#include "Schedule/Shuffles.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenure::nest {

/// Shuffles within this many bits are single instructions on every target.
static constexpr int segmentBits = 128;

static Value shuffle(ImplicitLocOpBuilder &builder, Value first, Value second,
                     int size, function_ref<int64_t(int)> pick) {
  return vector::ShuffleOp::create(builder, first, second,
                                   llvm::map_to_vector(llvm::seq(size), pick));
}

SmallVector<Value> transpose(ImplicitLocOpBuilder &builder,
                             SmallVector<Value> rows) {
  int size = rows.size();
  Type element = cast<VectorType>(rows[0].getType()).getElementType();
  int bits = element.isIndex()
                 ? 64
                 : llvm::PowerOf2Ceil(element.getIntOrFloatBitWidth());
  int segment = std::clamp(segmentBits / bits, 1, size);

  // Interleaving rows half a block apart, again and again, transposes each
  // block of one segment by as many rows.
  for (int round = 1; round < segment; round *= 2) {
    SmallVector<Value> next;
    for (int row = 0; row < size; ++row) {
      int source = row / segment * segment + row % segment / 2;
      next.push_back(shuffle(builder, rows[source], rows[source + segment / 2],
                             size, [&](int lane) {
                               return lane / segment * segment +
                                      lane % segment / 2 +
                                      row % 2 * segment / 2 + lane % 2 * size;
                             }));
    }
    rows = std::move(next);
  }
  // Then the blocks change places across the diagonal.
  for (int span = segment; span < size; span *= 2) {
    SmallVector<Value> next;
    for (int row = 0; row < size; ++row)
      next.push_back(shuffle(
          builder, rows[row & ~span], rows[row | span], size, [&](int lane) {
            return (lane & ~span) + (row & span) + (lane & span ? size : 0);
          }));
    rows = std::move(next);
  }
  return rows;
}

Value foldLanes(ImplicitLocOpBuilder &builder, Value vector,
                function_ref<Value(Value, Value)> combine) {
  int size = cast<VectorType>(vector.getType()).getNumElements();
  for (int span = size / 2; span > 0; span /= 2)
    vector = combine(vector, shuffle(builder, vector, vector, size,
                                     [&](int lane) { return lane ^ span; }));
  return vector::ExtractOp::create(builder, vector, 0);
}

Value pickLanes(ImplicitLocOpBuilder &builder, int lanes, int64_t first,
                int64_t end, int64_t start, int64_t stride,
                function_ref<Value(int64_t)> load) {
  if (stride == 1 && start == end - lanes)
    return load(start);
  Value result;
  SmallVector<int64_t> picks(lanes, -1);
  for (int64_t covered = first; covered < end; covered += lanes) {
    int64_t offset = std::min(covered, end - lanes);
    bool isNeeded = false;
    for (int lane = 0; lane < lanes; ++lane)
      if (int64_t element = start + lane * stride;
          element >= covered && element < offset + lanes) {
        picks[lane] = element - offset + (result ? lanes : 0);
        isNeeded = true;
      }
    if (!isNeeded)
      continue;
    if (!result) {
      result = load(offset);
      continue;
    }
    result = vector::ShuffleOp::create(builder, result, load(offset), picks);
    for (auto [lane, pick] : llvm::enumerate(picks))
      pick = pick < 0 ? pick : int64_t(lane);
  }
  return builder.createOrFold<vector::ShuffleOp>(result, result, picks);
}

void storeLeadingLanes(ImplicitLocOpBuilder &builder, Value vector, Value count,
                       Value memref, SmallVector<Value> subscripts) {
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  for (int size = cast<VectorType>(vector.getType()).getNumElements() / 2;
       size > 0; size /= 2) {
    Value step = builder.createOrFold<arith::AndIOp>(
        count, arith::ConstantIndexOp::create(builder, size));
    Value isStored = builder.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::ne, step, zero);
    Value low =
        shuffle(builder, vector, vector, size, [](int lane) { return lane; });
    Value high = shuffle(builder, vector, vector, size,
                         [&](int lane) { return lane + size; });
    scf::IfOp::create(
        builder, isStored, [&](OpBuilder &inner, Location location) {
          vector::StoreOp::create(inner, location, low, memref, subscripts);
          scf::YieldOp::create(inner, location);
        });
    vector = builder.createOrFold<arith::SelectOp>(isStored, high, low);
    subscripts.back() =
        builder.createOrFold<arith::AddIOp>(subscripts.back(), step);
  }
}

} // namespace tenure::nest
