#include "Async/Unwinding.h"

#include "Async/Coroutines.h"
#include "Async/RefCount.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tenure {

/// A function may always have this many drops on its unwinding edges.
constexpr size_t dropsPerFunction = 128;
/// Beyond that, a value may have this many.
constexpr size_t dropsPerValue = 4;

template <typename OpType>
static bool contains(Block &block) {
  return !block.getOps<OpType>().empty();
}

Unwinding::Unwinding(FunctionOpInterface function) : function(function) {
  for (Block &block : function.getFunctionBody()) {
    if (block.isEntryBlock() && contains<async::CoroBeginOp>(block))
      begin = *block.getOps<async::CoroBeginOp>().begin();
    if (!contains<async::CoroEndOp>(block))
      continue;
    exits.insert(&block);
    results.insert_range(block.back().getOperands());
  }
  auto needsCounting = [&](Operation &op) {
    return op.getNumRegions() != 0 ||
           llvm::any_of(op.getResultTypes(), isCounted) ||
           llvm::any_of(op.getOperands(), [&](Value operand) {
             return isCounted(operand.getType()) && !isResult(operand);
           });
  };
  for (Block &block : function.getFunctionBody())
    if (block.getNumSuccessors() == 1 && isExit(block.getSuccessor(0)) &&
        !block.isEntryBlock() && block.getNumArguments() == 0 &&
        contains<async::CoroFreeOp>(block) &&
        llvm::none_of(block, needsCounting))
      exits.insert(&block);
}

void Unwinding::findEdges(const FlowGraph &graph) {
  for (Block &block : function.getFunctionBody()) {
    if (!graph.contains(&block) || block.getNumSuccessors() < 2)
      continue;
    Operation *branch = block.getTerminator();
    for (auto [exit, target] : llvm::enumerate(block.getSuccessors())) {
      // A suspended coroutine keeps what it has.
      if (!isExit(target) || (exit == 0 && isa<async::CoroSuspendOp>(branch)))
        continue;
      edges.push_back({graph.at(branch), branch, unsigned(exit)});
      targets.insert(target);
    }
  }
  llvm::sort(edges, [](const Edge &left, const Edge &right) {
    return std::pair(left.point, left.exit) <
           std::pair(right.point, right.exit);
  });
}

void Unwinding::add(Value value, const LiveRange &range,
                    ArrayRef<ReleasePoint> ends) {
  Entry entry{value, {}, 0, {}};
  for (std::pair<Point, Point> span : range.getSpans()) {
    const Edge *first = llvm::partition_point(
        edges, [&](const Edge &edge) { return edge.point < span.first; });
    const Edge *last = llvm::partition_point(
        edges, [&](const Edge &edge) { return edge.point <= span.second; });
    entry.edges.emplace_back(first, last);
    entry.edgeCount += last - first;
  }
  if (entry.edgeCount == 0)
    return;
  entry.ends.assign(ends);
  entries.push_back(std::move(entry));
}

void Unwinding::apply(ReleaseInserter &inserter) {
  size_t drops = 0;
  for (const Entry &entry : entries)
    drops += entry.edgeCount;
  OpBuilder builder(function.getContext());
  SmallVector<const Entry *> kept;
  for (const Entry &entry : entries) {
    if (begin && drops > dropsPerFunction && entry.edgeCount > dropsPerValue) {
      kept.push_back(&entry);
      continue;
    }
    for (ArrayRef<Edge> run : entry.edges)
      for (const Edge &edge : run) {
        inserter.setInsertionPoint(
            builder, ReleasePoint::onEdge(edge.branch, edge.exit));
        createCountChange(builder, entry.value, -1);
      }
  }
  if (!kept.empty())
    keepInFrame(kept, inserter);
}

/// Starts `block` with a loop that drops the handles in `slots`.
static void sweepSlots(ImplicitLocOpBuilder &builder, Block *block, Value slots,
                       int64_t count) {
  Type pointer = slots.getType(), i64 = builder.getI64Type();
  auto constant = [&](int64_t value) -> Value {
    return LLVM::ConstantOp::create(builder, i64, value);
  };
  Block *rest = block->splitBlock(block->begin());
  Block *test = builder.createBlock(rest, i64, builder.getLoc());
  Block *drop = builder.createBlock(rest), *next = builder.createBlock(rest);

  builder.setInsertionPointToEnd(block);
  cf::BranchOp::create(builder, test, constant(0));

  builder.setInsertionPointToEnd(test);
  Value index = test->getArgument(0);
  Value handle = LLVM::LoadOp::create(
      builder, pointer,
      LLVM::GEPOp::create(builder, pointer, pointer, slots, index));
  Value isSet = LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, handle,
                                     LLVM::ZeroOp::create(builder, pointer));
  cf::CondBranchOp::create(builder, isSet, drop, next);

  // All counted objects are dropped alike.
  builder.setInsertionPointToEnd(drop);
  auto token = UnrealizedConversionCastOp::create(
      builder, builder.getType<async::TokenType>(), handle);
  createCountChange(builder, token.getResult(0), -1);
  cf::BranchOp::create(builder, next);

  builder.setInsertionPointToEnd(next);
  Value following = LLVM::AddOp::create(builder, index, constant(1));
  Value more = LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ult,
                                    following, constant(count));
  cf::CondBranchOp::create(builder, more, test, following, rest, ValueRange());
}

void Unwinding::keepInFrame(ArrayRef<const Entry *> kept,
                            ReleaseInserter &inserter) {
  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  builder.setInsertionPointAfter(begin);
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  Value null = LLVM::ZeroOp::create(builder, pointer);
  int64_t count = kept.size();
  Type i64 = builder.getI64Type();
  Value slots = LLVM::AllocaOp::create(
      builder, pointer, pointer, LLVM::ConstantOp::create(builder, i64, count));
  Operation *cleared = LLVM::MemsetOp::create(
      builder, slots, LLVM::ConstantOp::create(builder, builder.getI8Type(), 0),
      LLVM::ConstantOp::create(builder, i64, count * sizeof(void *)),
      /*isVolatile=*/false);

  auto store = [&](Value content, int32_t index) {
    LLVM::StoreOp::create(builder, content,
                          LLVM::GEPOp::create(builder, pointer, pointer, slots,
                                              LLVM::GEPArg(index)));
  };
  for (auto [index, entry] : llvm::enumerate(kept)) {
    builder.setInsertionPointAfterValue(entry->value);
    Operation *definer = entry->value.getDefiningOp();
    if (Value(entry->value).getParentBlock() == &function.front() &&
        (!definer || definer->isBeforeInBlock(begin)))
      builder.setInsertionPointAfter(cleared);
    store(UnrealizedConversionCastOp::create(builder, pointer, entry->value)
              .getResult(0),
          index);
    for (const ReleasePoint &end : entry->ends) {
      inserter.setInsertionPoint(builder, end);
      store(null, index);
    }
  }
  for (Block *target : targets)
    sweepSlots(builder, target, slots, count);
}

} // namespace tenure
