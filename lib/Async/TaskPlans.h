// Decides how each coroutine may be run.
//
// Running a task inline holds up its creator. That is safe if the task ends
// without anything that the creator has yet to do, and it costs no overlap if
// the task is short. Both are proved here, over the whole call graph.

#ifndef TENURE_ASYNC_TASKPLANS_H
#define TENURE_ASYNC_TASKPLANS_H

#include "Async/Cost.h"
#include "llvm/ADT/MapVector.h"

namespace tenure {

struct TaskPlan {
  /// See TenureTaskFlags.
  bool neverBlocks = false;
  bool lendsFrame = false;
  /// One of very many tasks that a function starts outside any loop. Compiling
  /// those takes longer than running them, so each gets the least code.
  bool isOneOfMany = false;

  /// The task runs inline if its handle arguments are ready and no extent
  /// exceeds `alwaysUpTo`. Up to `whenBusyUpTo`, it does so while its thread
  /// has `busyQueueLength` tasks for others to steal.
  llvm::SmallVector<LinearForm, 1> extents;
  std::optional<int64_t> alwaysUpTo, whenBusyUpTo;
  int64_t busyQueueLength = 0;

  bool mayRunInline() const { return whenBusyUpTo.has_value(); }
};

/// A plan for each coroutine directly in `module`, in order.
llvm::MapVector<mlir::func::FuncOp, TaskPlan> planTasks(mlir::ModuleOp module);

} // namespace tenure

#endif // TENURE_ASYNC_TASKPLANS_H
