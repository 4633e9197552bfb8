// Decisions as data: what a pass did or refused, where, and why. They travel as
// MLIR remarks, so passes carry no log and pay nothing when nobody listens.

#ifndef TENURE_REPORT_REPORT_H
#define TENURE_REPORT_REPORT_H

#include "mlir/IR/Location.h"

#include <string>
#include <vector>

namespace tenure {

/// The stage that decides. Its name is the category of the remark.
enum class Stage { Fusion, Schedule, Ownership, Planning, Async };

llvm::StringRef getStageName(Stage stage);

/// A named quantity that goes with a decision, such as bytes saved.
struct Metric {
  std::string name;
  int64_t value;
};

/// Why something is not done, and what the user could change. False if empty.
struct Refusal {
  Refusal() = default;
  Refusal(const char *why, const char *advice = "")
      : why(why), advice(advice) {}

  explicit operator bool() const { return !why.empty(); }

  llvm::StringRef why, advice;
};

struct ReportEntry {
  std::string stage;
  /// A short, stable name for the kind of decision, such as "inline".
  std::string action;
  bool done;
  /// A decision about several ops has their fused location.
  mlir::Location location;
  /// What was done, or why it was refused.
  std::string message;
  /// What the user could change; may be empty.
  std::string advice = {};
  std::vector<Metric> metrics = {};
};

void reportDone(Stage stage, mlir::Location location, llvm::StringRef action,
                const llvm::Twine &what, llvm::ArrayRef<Metric> metrics = {});

/// The message is `outcome` and then the reason.
void reportRefused(Stage stage, mlir::Location location, llvm::StringRef action,
                   Refusal refusal, llvm::StringRef outcome = "");

/// Appends every later decision in `context` to `entries`, which must outlive
/// the passes that run there.
void collectReport(mlir::MLIRContext &context,
                   std::vector<ReportEntry> &entries);

} // namespace tenure

#endif // TENURE_REPORT_REPORT_H
