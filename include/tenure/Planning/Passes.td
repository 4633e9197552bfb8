include "mlir/Pass/PassBase.td"

def ReuseBuffersPass : Pass<"tenure-reuse-buffers", "::mlir::ModuleOp"> {
  let summary = "Erase dead buffers and copies, and update buffers in place";
  let description = [{
    The part of `tenure-plan-memory` that reads loop accesses. It runs between
    fusion and scheduling, while those are still scalar. Distinct buffers stay
    distinct allocations.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def PlanMemoryPass : Pass<"tenure-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Reuse buffers, hoist them from loops and pack them into arenas";
  let description = [{
    Does all that `tenure-reuse-buffers` does. Then it moves small buffers to
    the stack, lets loop-carried buffers alternate between two, hoists
    allocations from loops, and packs the rest into arenas. It does most after
    `tenure-dealloc`, since a free tells it where a buffer's life ends.
  }];
  let options = [
    Option<"stackBuffer", "stack-buffer", "uint64_t", "4096",
           "The bytes of the largest buffer to put on the stack">,
    Option<"stackBudget", "stack-budget", "uint64_t", "65536",
           "The bytes to put on the stack along any one chain of calls">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"];
}
