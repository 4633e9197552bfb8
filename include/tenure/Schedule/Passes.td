include "mlir/Pass/PassBase.td"

def SchedulePass : Pass<"tenure-schedule", "::mlir::ModuleOp"> {
  let summary = "Order, tile, vectorise and thread loop nests";
  let description = [{
    Reorders the loops of each affine nest around a register tile, packs the
    operands of contractions, runs ordered reductions over several rows at once,
    and splits outer loops into chunks for threads. It keeps the order of every
    floating-point operation unless its `fastmath` flags allow another. It leaves
    `scf` loops with `vector` ops.
  }];
  let options = [
    Option<"vectorBits", "vector-bits", "unsigned", "256",
           "Width of a vector register">,
    Option<"vectorRegisters", "vector-registers", "unsigned", "16",
           "Number of vector registers">,
    Option<"l1Bytes", "l1-bytes", "unsigned", "32768",
           "Size of the first-level data cache">,
    Option<"l2Bytes", "l2-bytes", "unsigned", "524288",
           "Size of the second-level cache">,
    Option<"threads", "threads", "unsigned", "1",
           "Most threads for one loop; 0 means every worker of the runtime">,
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}
