// What the steps of fusion share while they work on one model.

#ifndef TENURE_FUSION_CONTEXT_H
#define TENURE_FUSION_CONTEXT_H

#include "Polyhedral/Tree.h"
#include "Report/Report.h"
#include "tenure/Fusion/Passes.h"

namespace tenure::nest {

struct FusionContext {
  Model &model;
  FusePassOptions options;
  /// A dry run decides, and reports nothing.
  bool isDryRun = false;
  unsigned fusionCount = 0;
  /// Arrays that link nests which have been merged.
  llvm::DenseSet<ArrayId> links = {};

  void done(mlir::Location where, llvm::StringRef action,
            const llvm::Twine &what, ArrayRef<Metric> metrics = {}) const {
    if (!isDryRun)
      reportDone(Stage::Fusion, where, action, what, metrics);
  }
  void refused(mlir::Location where, llvm::StringRef action,
               Refusal why) const {
    if (!isDryRun)
      reportRefused(Stage::Fusion, where, action, why);
  }
  static mlir::Location locate(const Node &first, const Node &second) {
    return mlir::FusedLoc::get(first.getLocation().getContext(),
                               {first.getLocation(), second.getLocation()});
  }
};

/// A list of sibling nodes, with the loop that holds it; none at the top level.
struct Siblings {
  std::vector<Node> &nodes;
  Loop *owner;

  /// Whether each run of the list has its own `array`, which may be reshaped.
  /// At the top level, `array` must not be local to a loop.
  bool declares(const Model &model, ArrayId array) const {
    return owner ? llvm::is_contained(owner->locals, array)
                 : model.arrays[array].isLocal;
  }
};

/// Calls `rewrite` on each list of siblings, outer lists first. It returns
/// whether it changed the list, and clears the origin of nodes that it changes.
inline bool rewriteSiblings(Siblings siblings,
                            llvm::function_ref<bool(Siblings)> rewrite) {
  bool changed = rewrite(siblings);
  for (Node &node : siblings.nodes)
    if (Loop *loop = node.asLoop();
        loop && rewriteSiblings({loop->body, loop}, rewrite)) {
      node.origin = nullptr;
      changed = true;
    }
  return changed;
}

} // namespace tenure::nest

#endif // TENURE_FUSION_CONTEXT_H
