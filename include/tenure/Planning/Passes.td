include "mlir/Pass/PassBase.td"

def PlanMemoryPass : Pass<"tenure-plan-memory", "::mlir::ModuleOp"> {
}
