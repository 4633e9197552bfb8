// Happens-before for tasks: the wait after which a task is known to be done.

#ifndef TENURE_ANALYSIS_COMPLETION_H
#define TENURE_ANALYSIS_COMPLETION_H

#include "Analysis/FlowGraph.h"
#include "Analysis/Types.h"

namespace tenure {

/// The async.execute or async.func whose body `op` is part of, or null.
mlir::Operation *getEnclosingTask(mlir::Operation *op);

struct Completion {
  /// A wait that every path from the task passes. Or a func.return, whose
  /// operand number `result` is ready only once the task is done.
  mlir::Operation *op;
  unsigned result = 0;
  /// Control does not come back to this point, which dominates the task, before
  /// it reaches `op`.
  Point start;
};

/// Follows handles through dependencies, groups, selections and counted loops.
class CompletionAnalysis {
public:
  /// If tasks may fail, a wait that survives failure proves nothing: the failed
  /// task may have left children or dependencies running.
  CompletionAnalysis(const FlowGraph &graph, bool tasksMayFail);

  /// When `handle`, an op result, is known to be ready.
  std::optional<Completion> ofHandle(mlir::Value handle) const;

  /// When one of the results of `task` is known to be ready.
  std::optional<Completion> ofTask(mlir::Operation *task) const;

private:
  bool isWait(mlir::Operation *op) const;
  void visit(mlir::Value handle);
  std::optional<Completion> throughUse(mlir::OpOperand &use, Point definition);
  std::optional<Completion> throughGroup(mlir::Operation *add);
  std::optional<Completion> getFirst(mlir::ValueRange handles) const;
  bool isChained(mlir::Operation *loop, unsigned lane) const;
  std::optional<Completion> leaveRegions(std::optional<Completion> inner) const;
  bool isBetter(const Completion &a, const Completion &b, Point from) const;

  const FlowGraph &graph;
  bool tasksMayFail;
  /// Here `op` may also be the yield of any region.
  llvm::DenseMap<mlir::Value, Completion> nearest;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Operation *, 1>>
      groupWaits;
};

} // namespace tenure

#endif // TENURE_ANALYSIS_COMPLETION_H
