include "mlir/Pass/PassBase.td"

def FusePass : Pass<"tenure-fuse", "::mlir::ModuleOp"> {
  let summary = "Fuse loop nests, and shrink or remove their temporaries";
  let description = [{
    Works on affine and scf loops with affine bounds, on linalg ops and on
    copies, all on memrefs, at any depth. Fused nests become `affine.for` loops,
    or `scf.for` loops where their bounds are not valid affine symbols. Other ops
    stay as they are. A function whose arguments may overlap gets a range test
    and a plain version, if that allows more fusion. No option changes a result.
  }];
  let options = [
    Option<"mode", "mode", "::tenure::FusionMode", "::tenure::FusionMode::Greedy",
           "Which nests to fuse", [{::llvm::cl::values(
      clEnumValN(::tenure::FusionMode::Greedy, "greedy", "producers and siblings"),
      clEnumValN(::tenure::FusionMode::Producer, "producer",
                 "only producers with their consumers"),
      clEnumValN(::tenure::FusionMode::Sibling, "sibling",
                 "only nests that read the same buffer"))}]>,
    Option<"maximal", "maximal", "bool", "false",
           "Fuse wherever it is legal, whatever it costs">,
    Option<"computeTolerance", "compute-tolerance", "double", "0.30",
           "Share of extra work that recomputing a producer may add">,
    Option<"localBufThreshold", "local-buf-threshold", "uint64_t", "0",
           "Size in KiB up to which a shrunk buffer goes to fast-mem-space">,
    Option<"fastMemSpace", "fast-mem-space", "unsigned", "0",
           "Memory space for small shrunk buffers">,
    Option<"l2Bytes", "l2-bytes", "unsigned", "524288",
           "Size of the second-level cache">,
    Option<"threads", "threads", "unsigned", "1",
           "Unless 1, loops are kept apart that would cost another its threads">,
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"
  ];
}
