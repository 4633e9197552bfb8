include "mlir/Pass/PassBase.td"

def FusePass : Pass<"tenure-fuse", "::mlir::ModuleOp"> {
}
