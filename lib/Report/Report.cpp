#include "Report/Report.h"

#include "mlir/IR/Remarks.h"

using namespace mlir;

namespace tenure {

/// As MLIR's own remarks call it.
static constexpr StringLiteral adviceKey = "Suggestion";

StringRef getStageName(Stage stage) {
  switch (stage) {
  case Stage::Fusion:
    return "fusion";
  case Stage::Schedule:
    return "schedule";
  case Stage::Ownership:
    return "ownership";
  case Stage::Planning:
    return "planning";
  case Stage::Async:
    return "async";
  }
  llvm_unreachable("every stage has a name");
}

static remark::RemarkOpts describe(Stage stage, StringRef action) {
  return remark::RemarkOpts::name(action).category(getStageName(stage));
}

void reportDone(Stage stage, Location location, StringRef action,
                const Twine &what, ArrayRef<Metric> metrics) {
  if (auto remark = remark::passed(location, describe(stage, action))) {
    remark << StringRef(what.str());
    for (const Metric &metric : metrics)
      remark << remark::detail::Remark::Arg(metric.name, metric.value);
  }
}

void reportRefused(Stage stage, Location location, StringRef action,
                   Refusal refusal, StringRef outcome) {
  if (auto remark = remark::missed(location, describe(stage, action))) {
    remark << StringRef((outcome + refusal.why).str());
    if (!refusal.advice.empty())
      remark << remark::detail::Remark::Arg(adviceKey, refusal.advice);
  }
}

namespace {
class Collector : public remark::detail::MLIRRemarkStreamerBase {
public:
  explicit Collector(std::vector<ReportEntry> &entries) : entries(entries) {}

  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    if (remark.getArgs().empty())
      return;
    ReportEntry entry = {remark.getCategoryName().str(),
                         remark.getRemarkName().str(),
                         remark.getRemarkType() == llvm::remarks::Type::Passed,
                         remark.getLocation(), remark.getArgs().front().val};
    for (const auto &argument : remark.getArgs().drop_front()) {
      if (argument.key == adviceKey)
        entry.advice = argument.val;
      else if (int64_t value = 0; llvm::to_integer(argument.val, value))
        entry.metrics.push_back({argument.key, value});
    }
    entries.push_back(std::move(entry));
  }

private:
  std::vector<ReportEntry> &entries;
};
} // namespace

void collectReport(MLIRContext &context, std::vector<ReportEntry> &entries) {
  remark::RemarkCategories categories;
  categories.passed = categories.missed = ".*";
  (void)remark::enableOptimizationRemarks(
      context, std::make_unique<Collector>(entries),
      std::make_unique<remark::RemarkEmittingPolicyAll>(), categories);
}

} // namespace tenure
