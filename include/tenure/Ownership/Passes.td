include "mlir/Pass/PassBase.td"

def DeallocPass : Pass<"tenure-dealloc", "::mlir::ModuleOp"> {
}
