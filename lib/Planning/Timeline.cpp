#include "Planning/Timeline.h"

using namespace mlir;

namespace tenure {

Timeline::Timeline(Block &block) : block(block) {
  for (Operation &op : block) {
    unsigned time = ops.size();
    bool canMove = !op.getNumRegions() && isPure(&op);
    Times entry = {time, canMove ? getReadyTime(op.getOperands()) : time + 1};
    times[&op] = entry;
    ops.push_back(&op);
  }
}

std::optional<unsigned> Timeline::getTime(Operation *op) const {
  auto entry = times.find(block.findAncestorOpInBlock(*op));
  return entry == times.end() ? std::nullopt : std::optional(entry->second.own);
}

std::optional<Span> Timeline::getSpan(ArrayRef<Operation *> users) const {
  std::optional<Span> span;
  for (Operation *user : users) {
    std::optional<unsigned> time = getTime(user);
    if (!time)
      return std::nullopt;
    span = span.value_or(Span{*time, *time});
    span->include({*time, *time});
  }
  return span;
}

std::optional<unsigned> Timeline::getReadyTime(ValueRange values) const {
  std::optional<unsigned> ready;
  for (Value value : values) {
    if (value.getParentBlock() != &block)
      continue;
    std::optional<unsigned> own = 0;
    if (Operation *op = value.getDefiningOp()) {
      auto entry = times.find(op);
      own = entry == times.end() ? getLength() : entry->second.ready;
    }
    ready = std::max(ready, own);
  }
  return ready;
}

void Timeline::computeBefore(ValueRange values, Operation *point) {
  unsigned limit = point->getBlock() == &block ? times.at(point).own : 0;
  llvm::SetVector<Operation *> late;
  auto require = [&](ValueRange operands) {
    for (Value operand : operands)
      if (Operation *op = operand.getDefiningOp();
          op && op->getBlock() == &block && times.at(op).own >= limit &&
          !moved.contains(op))
        late.insert(op);
  };
  require(values);
  for (size_t next = 0; next < late.size(); ++next)
    require(late[next]->getOperands());

  SmallVector<Operation *> inOrder = late.takeVector();
  llvm::sort(inOrder, [&](Operation *a, Operation *b) {
    return times.at(a).own < times.at(b).own;
  });
  for (Operation *op : inOrder)
    op->moveBefore(point);
  moved.insert_range(inOrder);
}

SmallVector<Block *> getBlocks(FunctionOpInterface function) {
  SmallVector<Block *> blocks;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // The order of ops means nothing in a graph region, as in a module.
    if (op != function &&
        (!op->isRegistered() || isa<RegionKindInterface>(op) ||
         op->hasTrait<OpTrait::IsIsolatedFromAbove>()))
      return WalkResult::skip();
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (block.mightHaveTerminator())
          blocks.push_back(&block);
    return WalkResult::advance();
  });
  return blocks;
}

} // namespace tenure
