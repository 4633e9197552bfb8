#include "Analysis/BufferFlow.h"
#include "Analysis/Effects.h"

using namespace mlir;

namespace tenure {

/// Guesses that each lane carries only the root that first enters it, checks
/// the guesses against the back edges, and starts again without the wrong ones.
class RootFolder {
public:
  explicit RootFolder(BufferFlow &flow)
      : flow(flow), junctions(flow.junctions) {}

  void run() {
    constexpr unsigned maxRounds = 16;
    for (unsigned round = 0;; ++round) {
      if (round == maxRounds)
        return void(flow.mergingLanes.set());
      guess();
      if (check())
        return fold();
    }
  }

private:
  static constexpr RootId unknown = ~0U;

  /// The one known root that enters the lane. Marks the lane as merging if
  /// there are several, or if that root does not dominate the receivers.
  RootId meet(unsigned lane) {
    const Junction &junction = junctions.ofLane(lane);
    RootId only = unknown;
    for (unsigned index : junction.transfers) {
      Value value = junctions.getValue(junctions.transfers[index], lane);
      RootId source = targets[flow.getRootId(value)];
      if (source == unknown || source == only)
        continue;
      if (only != unknown || flow.roots[source].definition >= junction.horizon)
        flow.mergingLanes.set(lane);
      only = source;
    }
    return only;
  }

  bool isCandidate(const Root &root) const {
    return root.kind == Root::Kind::Merged && !flow.isMerging(root.lane);
  }

  void guess() {
    targets.assign(flow.roots.size(), unknown);
    for (RootId id : llvm::seq<RootId>(flow.roots.size()))
      resolve(id, /*depth=*/0);
  }

  /// It may have to look ahead: regions are numbered after the scope around
  /// them, so the results of an scf.while come before their sources.
  void resolve(RootId id, unsigned depth) {
    const Root &root = flow.roots[id];
    if (targets[id] != unknown)
      return;
    RootId only = isCandidate(root) ? meet(root.lane) : unknown;
    constexpr unsigned maxDepth = 8;
    if (isCandidate(root) && only == unknown && depth < maxDepth) {
      const Junction &junction = junctions.ofLane(root.lane);
      const Transfer &first = junctions.transfers[junction.transfers.front()];
      resolve(flow.getRootId(junctions.getValue(first, root.lane)), depth + 1);
      only = meet(root.lane);
    }
    if (isCandidate(root) && only == unknown)
      flow.mergingLanes.set(root.lane);
    targets[id] = isCandidate(root) ? only : id;
  }

  bool check() {
    bool holds = true;
    for (auto [id, root] : llvm::enumerate(flow.roots)) {
      if (targets[id] == id)
        continue;
      meet(root.lane);
      holds &= !flow.isMerging(root.lane);
    }
    return holds;
  }

  void fold() {
    for (auto [id, target] : llvm::enumerate(targets))
      if (target != id)
        llvm::append_range(flow.roots[target].users, flow.roots[id].users);
    std::vector<RootId> newIds(targets.size());
    RootId count = 0;
    for (auto [id, target] : llvm::enumerate(targets)) {
      if (target != id)
        continue;
      if (count != id)
        flow.roots[count] = std::move(flow.roots[id]);
      newIds[id] = count++;
    }
    if (count == targets.size())
      return;
    flow.roots.resize(count);
    for (auto &entry : flow.rootIds)
      entry.second = newIds[targets[entry.second]];
  }

  BufferFlow &flow;
  const Junctions &junctions;
  /// For each root, the root that it is taken to be.
  std::vector<RootId> targets;
};

void foldTrivialLanes(BufferFlow &flow) { RootFolder(flow).run(); }

} // namespace tenure
