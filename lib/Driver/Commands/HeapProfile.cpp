#include "Driver/Commands/HeapProfile.h"

#include "Analysis/Roots.h"
#include "Analysis/Types.h"
#include "Dialect/Marks.h"
#include "Driver/Commands/SampleSizes.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace tenure {

/// Beyond this length a timeline shows only the peak of each call.
static constexpr size_t mostSteps = 1000;

/// Whether `buffer` is only cut into views and freed.
static bool isArena(Value buffer) {
  return llvm::all_of(buffer.getUsers(),
                      llvm::IsaPred<memref::ViewOp, memref::DeallocOp>) &&
         llvm::any_of(buffer.getUsers(), llvm::IsaPred<memref::ViewOp>);
}

/// The last op of its block that uses `buffer`, or what it is passed on as.
static Operation *getLastUser(Value buffer) {
  Block *block = buffer.getParentBlock();
  Operation *last = buffer.getDefiningOp();
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (Operation *user : aliases[next].getUsers()) {
      Operation *outer = block->findAncestorOpInBlock(*user);
      if (!outer)
        return &block->back();
      last = last->isBeforeInBlock(outer) ? outer : last;
      for (Operation *op : {user, outer})
        aliases.insert_range(
            llvm::make_filter_range(op->getResults(), isBuffer));
    }
  return last;
}

namespace {
struct Bytes {
  int64_t live = 0;
  /// Without the idle parts of arenas.
  int64_t needed = 0;
};

struct Summary {
  HeapProfile profile;
  /// At the end, those that the function returns.
  Bytes now;

  void setLive(int64_t bytes) {
    now.live = std::clamp<int64_t>(bytes, 0, INT64_MAX / 2);
    profile.steps.push_back(now.live);
    profile.peak = std::max(profile.peak, now.live);
  }

  void setNeeded(int64_t bytes) {
    now.needed = std::clamp<int64_t>(bytes, 0, INT64_MAX / 2);
    profile.lowerBound = std::max(profile.lowerBound, now.needed);
  }
};

class HeapProfiler {
public:
  explicit HeapProfiler(ModuleOp module) {
    // Callees come first, so a recursive call finds no summary.
    const CallGraph graph(module);
    for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
      for (const CallGraphNode *node : *cycle) {
        Region *body = node->isExternal() ? nullptr : node->getCallableRegion();
        if (!body || body->getParentOp()->hasAttr(plainAttrName))
          continue;
        Summary summary;
        visit(*body, summary);
        summary.profile.lowerBound =
            std::min(summary.profile.lowerBound, summary.profile.peak);
        summaries[body->getParentOp()] = std::move(summary);
      }
  }

  HeapProfile take(Operation *function) {
    return std::move(summaries[function].profile);
  }

private:
  void change(Summary &summary, Value buffer, int sign) {
    int64_t bytes = sign * sizes.getBytes(buffer);
    summary.setLive(summary.now.live + bytes);
    if (!isArena(buffer))
      summary.setNeeded(summary.now.needed + bytes);
  }

  void visitCall(CallOpInterface call, Summary &summary) {
    auto known = summaries.find(call.resolveCallableInTable(&symbols));
    if (known == summaries.end())
      return;
    const auto &[inner, returned] = known->second;
    summary.profile.hasDynamicSizes |= inner.hasDynamicSizes;
    Bytes outside = summary.now;
    bool fits = summary.profile.steps.size() + inner.steps.size() <= mostSteps;
    for (int64_t step :
         fits ? inner.steps : std::vector{inner.peak, returned.live})
      summary.setLive(outside.live + step);
    for (int64_t step : {inner.lowerBound, returned.needed})
      summary.setNeeded(outside.needed + step);
  }

  void visitOp(Operation *op, Summary &summary) {
    sizes.evaluate(op);
    if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      summary.profile.hasDynamicSizes |= !alloc.getType().hasStaticShape();
      change(summary, alloc, 1);
    } else if (auto free = dyn_cast<memref::DeallocOp>(op)) {
      change(summary, getRoot(free.getMemref()), -1);
    } else if (auto call = dyn_cast<CallOpInterface>(op)) {
      visitCall(call, summary);
    } else if (auto view = dyn_cast<memref::ViewOp>(op);
               view && !isArena(view) && isArena(view.getSource()) &&
               getRoot(view).getDefiningOp<memref::AllocOp>()) {
      summary.setNeeded(summary.now.needed + sizes.getBytes(view));
      idleAfter[getLastUser(view)] += sizes.getBytes(view);
    }
  }

  void visit(Region &region, Summary &summary) {
    for (Operation &op : region.getOps()) {
      visitOp(&op, summary);
      // Regions are alternatives, of which the one that changes most counts.
      Bytes before = summary.now, after = before;
      for (Region &inner : op.getRegions()) {
        summary.now = before;
        visit(inner, summary);
        if (std::abs(summary.now.live - before.live) >
            std::abs(after.live - before.live))
          after = summary.now;
      }
      summary.now = after;
      summary.setNeeded(after.needed - idleAfter.lookup(&op));
    }
  }

  SymbolTableCollection symbols;
  SampleSizes sizes{assumedSize};
  DenseMap<Operation *, Summary> summaries;
  /// The bytes of the views of arenas that each op is the last to use.
  DenseMap<Operation *, int64_t> idleAfter;
};
} // namespace

llvm::MapVector<StringAttr, HeapProfile> profileHeap(ModuleOp module) {
  HeapProfiler profiler(module);
  llvm::MapVector<StringAttr, HeapProfile> profiles;
  for (auto function : module.getOps<FunctionOpInterface>())
    profiles[function.getNameAttr()] = profiler.take(function);
  return profiles;
}

} // namespace tenure
