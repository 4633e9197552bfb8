#include "Analysis/Lifetimes.h"

using namespace mlir;

namespace tenure {

/// Bounds the work for a long chain of merges that each have an exit.
static constexpr size_t maxInheritedExits = 256;

Lifetimes::Lifetimes(const BufferFlow &flow) : flow(flow) {
  lifetimes.reserve(flow.roots.size());
  for (const Root &root : flow.roots)
    lifetimes.push_back({LiveRange(flow.graph, root.definition)});
  for (RootId id : llvm::reverse(llvm::seq<RootId>(flow.roots.size()))) {
    Builder builder(*this, flow.roots[id]);
    for (Exit exit : flow.roots[id].exits)
      builder.follow(exit);
    lifetimes[id] = builder.finish();
  }
}

bool Lifetimes::canLend(const Root &root, Exit exit) const {
  const Junctions &junctions = flow.junctions;
  return !exit.isFree() &&
         root.definition < junctions.of(junctions.transfers[exit.site]).horizon;
}

Lifetimes::Builder::Builder(const Lifetimes &all, const Root &root)
    : all(all), root(root),
      lifetime{LiveRange(all.flow.graph, root.definition)} {
  for (Operation *op : llvm::reverse(root.waits))
    lifetime.range.addUse(all.flow.graph.at(op));
  for (Operation *op : llvm::reverse(root.users))
    lifetime.range.addUse(all.flow.graph.at(op));
  borrowers.insert_range(llvm::reverse(root.borrowers));
  drain();
}

void Lifetimes::Builder::enqueue(Exit exit) {
  if (!all.canLend(root, exit))
    return lifetime.exits.push_back(exit);
  const Junctions &junctions = all.flow.junctions;
  const Junction &junction = junctions.of(junctions.transfers[exit.site]);
  for (Value receiver : junction.getReceivers(exit.lane))
    borrowers.insert(all.flow.getRootId(receiver));
}

void Lifetimes::Builder::drain() {
  for (; drained < borrowers.size(); ++drained) {
    const Lifetime &other = all[borrowers[drained]];
    lifetime.range.outlive(other.range);
    lifetime.isTruncated |= other.isTruncated;
    for (Exit exit : other.exits)
      enqueue({exit.site, exit.lane, /*isDirect=*/false});
  }
}

void Lifetimes::Builder::follow(Exit exit) {
  enqueue(exit);
  drain();
}

void Lifetimes::Builder::lendTo(RootId borrower) {
  borrowers.insert(borrower);
  drain();
}

Lifetime Lifetimes::Builder::finish() {
  auto &exits = lifetime.exits;
  llvm::sort(exits);
  exits.erase(llvm::unique(exits), exits.end());
  lifetime.isTruncated |= exits.size() > root.exits.size() + maxInheritedExits;
  if (lifetime.isTruncated)
    llvm::erase_if(exits, [](Exit exit) { return !exit.isDirect; });
  return std::move(lifetime);
}

} // namespace tenure
