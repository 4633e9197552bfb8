include "mlir/Pass/PassBase.td"

def CheckPass : Pass<"tenure-check", "::mlir::ModuleOp"> {
  let summary = "Verify the lifetimes of buffers and async handles";
  let description = [{
    Follows every path through each function, into its callees and tasks. What
    it proves wrong is an error and fails the pass. What it cannot prove right
    is a warning. It changes nothing.
  }];
}
