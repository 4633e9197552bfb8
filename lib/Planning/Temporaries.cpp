#include "Planning/Temporaries.h"

using namespace mlir;

namespace tenure {

std::vector<Temporary> getTemporaries(const Timeline &timeline,
                                      const CallFacts &calls) {
  std::vector<Temporary> temporaries;
  for (memref::AllocOp alloc : getAllocations(timeline.getBlock())) {
    BufferUses uses(alloc, calls);
    std::optional<Span> life = timeline.getSpan(uses.getDataUsers());
    // An attribute is some other pass's plan for this very buffer.
    if (!life || uses.needsOwnAllocation ||
        !alloc->getDiscardableAttrs().empty())
      continue;
    bool isLocal =
        uses.isContained() && timeline.getSpan(uses.getUsers()) &&
        (uses.frees.empty() || uses.isFreedOnceIn(alloc->getBlock()));
    temporaries.push_back({alloc, std::move(uses), *life, isLocal});
  }
  llvm::sort(temporaries, [&](const Temporary &a, const Temporary &b) {
    return std::pair(a.life.first, timeline.getTime(a.alloc)) <
           std::pair(b.life.first, timeline.getTime(b.alloc));
  });
  return temporaries;
}

} // namespace tenure
