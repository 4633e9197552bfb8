// The other forms of fusion: two sibling loops become one, in which the second
// runs a fixed number of trips behind the first.

#ifndef TENURE_FUSION_MERGE_H
#define TENURE_FUSION_MERGE_H

#include "Fusion/Context.h"

namespace tenure::nest {

/// How two loops line up.
struct MergePlan {
  /// Why they stay apart, if they do.
  Refusal objection = {};
  /// Trips of each that make one trip of the merged loop.
  int64_t firstScale = 1, secondScale = 1;
  /// Holds the trip of the second less that of the first, wherever they
  /// conflict; empty if they never do.
  Interval distance = Interval::none();
  /// The arrays through which they conflict.
  llvm::SmallSetVector<ArrayId, 4> links = {};
  /// The second reads something that the first writes.
  bool isFlow = false;

  int64_t getShift() const { return distance.isEmpty() ? 0 : -distance.low; }
  /// Whether a trip depends on earlier ones.
  bool slides() const { return distance.high > distance.low; }
};

/// Decides whether and how `second`, the later of two loops, can be merged with
/// `first`, and whether that pays.
MergePlan planMerge(FusionContext &context, const Node &first,
                    const Node &second);

Node applyMerge(Model &model, Node first, Node second, const MergePlan &plan);

/// The objection to a legal merge of the scaled loops, unless it pays.
Refusal weighMerge(FusionContext &context, const Node &first,
                   const Node &second, const MergePlan &plan);

/// Merges loops at every depth, as far as the dependence graph and the cost
/// model let it.
void mergeLoops(FusionContext &context);

} // namespace tenure::nest

#endif // TENURE_FUSION_MERGE_H
