// Which buffers get counted holds, because no owner can be told when to free.

#ifndef TENURE_OWNERSHIP_SHARING_H
#define TENURE_OWNERSHIP_SHARING_H

#include "Ownership/Plan.h"

namespace tenure {

/// How a buffer is looked after. Roots that may refer to the same buffer, in
/// any function, have the same regime.
enum class Regime {
  /// By its plan.
  Planned,
  /// By a hold that goes wherever the buffer goes.
  Counted,
  /// Not at all: the plan does not cover it, but it is never ours to free.
  Ignored,
};

/// What a callee takes and returns beyond its written signature, in order.
struct Convention {
  /// A hold comes with each of these.
  llvm::SmallVector<unsigned, 0> heldParameters, heldResults;
  /// Whether the result is owned, and from that allocator.
  llvm::SmallVector<std::pair<unsigned, unsigned>, 0> flags;
  /// Whether the parameter was freed.
  llvm::SmallVector<unsigned, 0> freedParameters;

  size_t getNumResults() const {
    return heldResults.size() + flags.size() + freedParameters.size();
  }
  bool isPlain() const { return heldParameters.empty() && !getNumResults(); }
};

class Sharing {
public:
  Sharing(const Program &program, const Plans &plans);

  Regime ofRoot(const Function &function, RootId id) const;
  Regime ofLane(const Function &function, unsigned lane) const;
  const Convention &getConvention(const Callee &callee) const {
    return conventions[callee.index];
  }

private:
  friend class SharingSolver;
  /// Where the nodes of a function start: roots, then lanes.
  struct Nodes {
    unsigned roots, lanes;
  };
  std::vector<Nodes> functionNodes;
  std::vector<Regime> regimes;
  std::vector<Convention> conventions;
};

/// Whether the buffer in `lane` of `junction` goes to a caller outside.
bool isGivenAway(const Function &function, const Junction &junction,
                 unsigned lane);

} // namespace tenure

#endif // TENURE_OWNERSHIP_SHARING_H
