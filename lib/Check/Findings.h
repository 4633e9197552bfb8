// Faults, and whether each is proved.

#ifndef TENURE_CHECK_FINDINGS_H
#define TENURE_CHECK_FINDINGS_H

#include "Check/State.h"
#include "llvm/ADT/MapVector.h"

namespace tenure::check {

/// Something that is checked on every path: an operand, or a value's fate.
using Site = const void *;

struct Fault {
  mlir::Location location;
  std::string message;
  llvm::SmallVector<std::pair<mlir::Location, const char *>, 2> notes = {};
  /// It rests on an assumption about code that we do not see.
  bool isSuspicion = false;
  /// It happens on only some of the paths that its state stands for.
  bool isConditional = false;
};

/// A fault is proved if every path to its site has it, or if a path that
/// assumes at most one condition does. Both take for granted only that the
/// program has no dead code.
class Findings {
public:
  void pass(Site site) { passed.insert(site); }
  void fail(Site site, const State &state, Fault fault);

  /// Some paths from the current function were not followed.
  void giveUp(mlir::Operation *op, llvm::StringRef why);

  /// Judges the faults on the paths from one function.
  void finishFunction();

  /// Emits each fault once. Fails if one is proved.
  mlir::LogicalResult emit() const;

private:
  struct Finding {
    Fault fault;
    std::shared_ptr<const Step> trail;
    uint64_t doubt;
    bool isProved = false;
  };

  llvm::DenseSet<Site> passed;
  llvm::MapVector<Site, Finding> current, judged;
  bool isComplete = true;
};

} // namespace tenure::check

#endif // TENURE_CHECK_FINDINGS_H
