#include "Check/Deaths.h"

using namespace mlir;

namespace tenure::check {

/// Beyond this many, further values count as live until their region ends.
static constexpr size_t maxLiveEntries = 1 << 22;

ArrayRef<Value> Deaths::getDyingAt(Operation *op) {
  Block *block = op->getBlock();
  auto add = [&](Value value, Operation *last) {
    for (Operation *user : value.getUsers()) {
      user = block->findAncestorOpInBlock(*user);
      if (!user)
        return;
      if (last->isBeforeInBlock(user))
        last = user;
    }
    dying[last].push_back(value);
  };
  if (scanned.insert(block).second) {
    for (Value argument : block->getArguments())
      add(argument, &block->front());
    for (Operation &source : *block)
      for (Value result : source.getResults())
        add(result, &source);
  }
  auto entry = dying.find(op);
  return entry == dying.end() ? ArrayRef<Value>() : entry->second;
}

bool Deaths::isLiveInto(Value value, Block *block) {
  if (liveEntries > maxLiveEntries && !liveInto.contains(value))
    return true;
  auto [entry, isNew] = liveInto.try_emplace(value);
  SmallVector<Block *> pending;
  if (isNew)
    for (Operation *user : value.getUsers())
      pending.push_back(
          block->getParent()->findAncestorBlockInRegion(*user->getBlock()));
  while (!pending.empty()) {
    Block *next = pending.pop_back_val();
    if (next != value.getParentBlock() && entry->second.insert(next).second)
      llvm::append_range(pending, next->getPredecessors());
  }
  liveEntries += isNew ? entry->second.size() : 0;
  return entry->second.contains(block);
}

} // namespace tenure::check
