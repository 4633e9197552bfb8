// Who owns each buffer of a function, and where it is handed on or freed.
//
// At any point a buffer of ours has exactly one owner, a root. Other roots that
// refer to it borrow, and the owner outlives them. An owner hands its buffer to
// a junction when it has no further use for it, or when it does not dominate
// the receivers and so cannot lend to them.

#ifndef TENURE_OWNERSHIP_PLAN_H
#define TENURE_OWNERSHIP_PLAN_H

#include "Analysis/Lifetimes.h"
#include "Ownership/Allocators.h"
#include "Ownership/Program.h"

namespace tenure {

struct Handover {
  unsigned transfer;
  /// If direct, the one lane that gets the buffer. Otherwise the first of these
  /// lanes that turns out to have it gets it, and if none does it is freed.
  llvm::SmallVector<unsigned, 2> lanes;
  bool isDirect;
};

/// The frees in the input, all at one op, that may hit an owner's buffer.
struct WrittenFree {
  mlir::Operation *op;
  llvm::SmallVector<Exit, 1> exits;
  /// The owner ends here. If not, its flag has to be cleared at run time.
  bool isLast;
};

struct OwnerPlan {
  llvm::SmallVector<ReleasePoint, 1> releases;
  llvm::SmallVector<Handover, 0> handovers;
  llvm::SmallVector<WrittenFree, 0> writtenFrees;
  /// Following the buffer costs too much, so it needs a hold.
  bool isOverBudget = false;

  /// Whether the flag changes during the owner's life, and so is in memory.
  bool needsCell() const {
    return llvm::any_of(writtenFrees,
                        [](const WrittenFree &free) { return !free.isLast; });
  }
};

class FunctionPlan {
public:
  FunctionPlan(const Function &function, const Program &program,
               Allocators &allocators);

  Ownership getOwnership(RootId id) const {
    const Root &root = flow.roots[id];
    return root.kind == Root::Kind::Merged ? lanes[root.lane] : origins[id];
  }

  /// Joins what callers must know into `summary`.
  void summarize(CallSummary &summary) const;

  /// Null if the function returns no buffer.
  const Junction *getReturn() const;

  const Function &function;
  BufferFlow flow;
  Lifetimes lifetimes;
  /// By root. A parameter has only written frees.
  std::vector<OwnerPlan> owners;
  std::vector<Ownership> lanes;

private:
  friend class Planner;
  /// By root, for those that are not merges.
  std::vector<Ownership> origins;
  /// By lane, the other lanes that may borrow from it.
  std::vector<llvm::SmallVector<unsigned, 0>> siblings;
};

/// By function; null for those without buffers.
using Plans = std::vector<std::unique_ptr<FunctionPlan>>;

/// Plans all functions, and brings their summaries to a fixed point.
Plans planProgram(Program &program, Allocators &allocators);

} // namespace tenure

#endif // TENURE_OWNERSHIP_PLAN_H
