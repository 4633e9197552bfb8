// How long the memory of a root is needed: by the root itself, and by every
// later value that may lie in it.

#ifndef TENURE_ANALYSIS_LIFETIMES_H
#define TENURE_ANALYSIS_LIFETIMES_H

#include "Analysis/BufferFlow.h"
#include "Analysis/ReleasePoints.h"

namespace tenure {

struct Lifetime {
  LiveRange range;
  /// The frees that the memory may meet, and the lanes through which it may go
  /// where the root does not dominate. Sorted.
  llvm::SmallVector<Exit, 1> exits = {};
  /// There were too many exits to list.
  bool isTruncated = false;
};

/// The lifetime of each root, supposing that it lends its memory to all the
/// merges that it dominates.
class Lifetimes {
public:
  explicit Lifetimes(const BufferFlow &flow);

  const Lifetime &operator[](RootId id) const { return lifetimes[id]; }

  /// Whether the receivers behind `exit` can borrow from `root`.
  bool canLend(const Root &root, Exit exit) const;

  /// Grows one lifetime, starting from the root's users and borrowers.
  class Builder {
  public:
    Builder(const Lifetimes &all, const Root &root);

    /// Lends through `exit` if possible, and lists it otherwise.
    void follow(Exit exit);
    /// Lends to a root that is defined no earlier.
    void lendTo(RootId borrower);

    const LiveRange &getRange() const { return lifetime.range; }
    Lifetime finish();

  private:
    void enqueue(Exit exit);
    void drain();

    const Lifetimes &all;
    const Root &root;
    Lifetime lifetime;
    llvm::SmallSetVector<RootId, 4> borrowers;
    size_t drained = 0;
  };

private:
  const BufferFlow &flow;
  std::vector<Lifetime> lifetimes;
};

} // namespace tenure

#endif // TENURE_ANALYSIS_LIFETIMES_H
