#include "Driver/Commands/Explanation.h"

#include "Analysis/Effects.h"
#include "Analysis/Roots.h"
#include "Dialect/Marks.h"
#include "tenure/Dialect/Tenure.h"

#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tenure {

static void normalise(Lines &lines) {
  llvm::sort(lines);
  lines.erase(llvm::unique(lines), lines.end());
}

Lines getLines(Location location, StringRef file) {
  Lines lines;
  location->walk([&](Location inner) {
    auto place = dyn_cast<FileLineColRange>(inner);
    if (place && place.getFilename() == file && place.getStartLine() > 0)
      lines.push_back(place.getStartLine());
    return WalkResult::advance();
  });
  normalise(lines);
  return lines;
}

/// The op that `free` follows, leaving out the bookkeeping between them.
static Operation *getLastWork(Operation *free) {
  for (Operation *op = free->getPrevNode(); op; op = op->getPrevNode())
    if (!isa<memref::DeallocOp>(op) && !isMemoryEffectFree(op))
      return op;
  return free->getParentOp();
}

static BufferFate findFate(memref::AllocOp alloc, StringRef file) {
  BufferFate buffer;
  buffer.lines = getLines(alloc.getLoc(), file);
  llvm::raw_string_ostream(buffer.type) << alloc.getType();
  buffer.fate = "handed on, and freed by its last owner";
  SmallVector<Value> views{alloc};
  while (!views.empty()) {
    for (Operation *user : views.pop_back_val().getUsers()) {
      if (isa<memref::DeallocOp>(user))
        buffer.freedAfter.append(getLines(getLastWork(user)->getLoc(), file));
      else if (isa<HoldOp>(user))
        buffer.fate = "counted, and freed with its last user";
      else if (user->hasTrait<OpTrait::ReturnLike>() &&
               isa<FunctionOpInterface>(user->getParentOp()))
        buffer.fate = "returned to the caller";
      for (Value result : user->getResults())
        if (isBuffer(result) && getViewSource(result))
          views.push_back(result);
    }
  }
  normalise(buffer.freedAfter);
  if (!buffer.freedAfter.empty())
    buffer.fate = "freed";
  return buffer;
}

std::vector<BufferFate> findBufferFates(ModuleOp module, StringRef file) {
  std::vector<BufferFate> buffers;
  module.walk([&](memref::AllocOp alloc) {
    if (!alloc->getParentOfType<FunctionOpInterface>()->hasAttr(plainAttrName))
      buffers.push_back(findFate(alloc, file));
  });
  return buffers;
}

std::vector<Task> findTasks(ModuleOp module, StringRef file) {
  std::vector<Task> tasks;
  DenseMap<Operation *, unsigned> indices;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<async::ExecuteOp, async::CallOp>(op))
      return;
    SetVector<unsigned> waitsFor;
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (auto found = indices.find(operand.getDefiningOp());
            found != indices.end())
          waitsFor.insert(found->second);
    });
    indices[op] = tasks.size();
    tasks.push_back({getLines(op->getLoc(), file), llvm::to_vector(waitsFor)});
  });
  return tasks;
}

std::string formatBytes(int64_t bytes) {
  if (bytes < 10 << 10)
    return llvm::formatv("{0} bytes", bytes);
  return bytes < 1 << 20 ? llvm::formatv("{0:F1} KiB", bytes / 0x1p10)
                         : llvm::formatv("{0:F1} MiB", bytes / 0x1p20);
}

static std::string listLines(ArrayRef<unsigned> lines) {
  constexpr size_t mostLines = 8;
  ArrayRef<unsigned> shown = lines.take_front(mostLines);
  return llvm::formatv("line{0} {1}{2}", lines.size() > 1 ? "s" : "",
                       llvm::make_range(shown.begin(), shown.end()),
                       lines.size() > mostLines ? ", ..." : "");
}

std::string describe(const Decision &decision) {
  const ReportEntry &entry = decision.entry;
  std::string text = entry.stage + ": " + (entry.done ? "" : "no ") +
                     entry.action + ": " + entry.message;
  SmallVector<std::string> details;
  if (decision.lines.size() > 1)
    details.push_back(listLines(decision.lines));
  for (const Metric &metric : entry.metrics)
    details.push_back(metric.name + " " + llvm::itostr(metric.value));
  if (!details.empty())
    text += " (" + llvm::join(details, "; ") + ")";
  return entry.advice.empty() ? text : text + "; try: " + entry.advice;
}

std::string describe(const BufferFate &buffer) {
  return "buffer: " + buffer.type + " is " + buffer.fate +
         (buffer.freedAfter.empty() ? ""
                                    : " after " + listLines(buffer.freedAfter));
}

std::string describe(const FunctionMemory &function) {
  std::string text = llvm::formatv(
      "@{0}: peak heap {1} as written, {2} optimised; lower bound {3}",
      function.name, formatBytes(function.before.peak),
      formatBytes(function.after.peak), formatBytes(function.after.lowerBound));
  if (function.hasDynamicSizes())
    text += " (if each unknown size is " + llvm::itostr(assumedSize) + ")";
  return text;
}

} // namespace tenure
