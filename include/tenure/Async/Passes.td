include "mlir/Pass/PassBase.td"

def AsyncToCoroPass : Pass<"tenure-async-to-coro", "::mlir::ModuleOp"> {
}

def RefCountPass : Pass<"tenure-refcount", "::mlir::ModuleOp"> {
}

def AsyncToLLVMPass : Pass<"tenure-async-to-llvm", "::mlir::ModuleOp"> {
}
