include "mlir/Pass/PassBase.td"

def DeallocPass : Pass<"tenure-dealloc", "::mlir::ModuleOp"> {
  let summary = "Free every buffer exactly once, right after its last use";
  let description = [{
    Adds the frees that the input lacks, across blocks, regions, calls,
    containers and tasks. Ownership is solved statically where it can be. A
    merge of an owned and a borrowed buffer gets an `i1` flag. A buffer that is
    stored in another, or that a task uses with no proof of completion, gets a
    counted hold; `--tenure-refcount` and `--tenure-async-to-llvm` must then
    follow.

    Calls inside the module never copy. Public and external functions keep
    MLIR's ABI. Running the pass a second time changes nothing.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
    "::tenure::TenureDialect",
  ];
}
