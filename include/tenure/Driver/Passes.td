include "mlir/Pass/PassBase.td"

def ShieldPass : Pass<"tenure-shield"> {
  let summary = "Remove what stock's CSE and folding get wrong";
  let description = [{
    MLIR declares `async.create_group` pure, so two groups of one size would
    become one. This turns each into `async.runtime.create_group`.

    It also erases each `affine.for` that never runs, since folding leaves a loop
    in one without its `min` or `max` bounds.
  }];
  let dependentDialects = ["::tenure::TenureDialect"];
}

def PrepareTosaPass : Pass<"tenure-prepare-tosa"> {
  let summary = "Rewrite the TOSA ops that stock's lowering misses or misfolds";
  let description = [{
    Decomposes transposed convolutions, and lowers casts between floats and
    booleans, whose constant folding takes `true` for -1.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::tensor::TensorDialect"];
}

def BufferizePass : Pass<"tenure-bufferize", "::mlir::ModuleOp"> {
  let summary = "Turn tensors into buffers that fuse well";
  let description = [{
    Runs one-shot bufferization with identity layouts at function boundaries.
    Before that, it expands the linalg and tensor ops that are not loops, turns
    splat constants into scalars and fills, and gives each use of a
    `tensor.empty` its own buffer, so that results share no storage by accident.

    Arguments that cannot overlap get the attribute `tenure.distinct`. A tensor
    argument of a public function is not written to, unless it is marked
    `bufferization.writable`.
  }];
}

def PlainMemRefsPass : Pass<"tenure-plain-memrefs", "::mlir::ModuleOp"> {
  let summary = "Remove memory spaces, and layouts that have no strides";
  let description = [{
    A CPU has one memory space. A tiled layout that no public or external
    function shows is replaced by the identity. One that the outside can see
    keeps its order in memory, and gets one dimension for each result of its
    map. Such a buffer takes loads, stores, calls, copies and linalg ops.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect",
                           "::mlir::linalg::LinalgDialect"];
}

def FastMathPass : Pass<"tenure-fast-math"> {
  let summary = "Allow contraction and reassociation everywhere";
  let description = [{
    Adds `contract`, `reassoc`, `nsz` and `arcp` to every op that takes
    `fastmath` flags. NaN and infinity keep their meaning, since masks and
    maxima depend on them.
  }];
}
