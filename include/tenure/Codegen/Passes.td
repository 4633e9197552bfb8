include "mlir/Pass/PassBase.td"

def OutlinePass : Pass<"tenure-outline", "::mlir::ModuleOp"> {
  let summary = "Move threaded loops and large nests into functions";
  let description = [{
    The body of each `scf.parallel` marked `tenure.threaded` becomes a function
    that `tenure-to-llvm` hands to the runtime.

    In a module of at least `min-module-ops` ops, each top-level loop nest also
    becomes a function, marked `tenure.kernel`. Equal nests share one. LLVM's
    time grows faster than the size of a function, and kernels are compiled in
    parallel.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect"];
  let options = [
    Option<"minModuleOps", "min-module-ops", "unsigned", "1500",
           "Size of the smallest module whose nests become kernels">,
  ];
}

def LowerCopiesPass : Pass<"tenure-lower-copies"> {
  let summary = "Turn strided copies into loops";
  let description = [{
    Copies between contiguous buffers stay, and become `memcpy`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect"];
}

def LowerMathPass : Pass<"tenure-lower-math", "::mlir::ModuleOp"> {
  let summary = "Lower transcendental functions on scalars and vectors";
  let description = [{
    With `fma`, `exp`, `log`, `tanh` and `erf` on `f32` become inline code.
    Other functions become calls to glibc's libmvec or libm. Narrower types are
    computed in `f32`. Within a module, a scalar and a vector lane give the same
    bits.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect",
                           "::mlir::vector::VectorDialect"];
  let options = [
    Option<"fma", "fma", "bool", "true",
           "The target has a fused multiply-add instruction">,
    Option<"libmvecBits", "libmvec-bits", "unsigned", "256",
           "Width of the x86-64 libmvec functions to call; 0 calls libm">,
  ];
}

def ExpandOpsPass : Pass<"tenure-expand-ops"> {
  let summary = "Expand the ops that LLVM has no instruction for";
  let description = [{
    Rounding divisions, conversions of narrow floats, clamps, scans, and loads
    and stores of vectors with several dimensions. Unlike
    `arith-expand` it leaves `maximumf` and `minimumf`, whose expansion there
    takes -0 and +0 for equal.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::ub::UBDialect",
                           "::mlir::vector::VectorDialect"];
}

def BoundStackPass : Pass<"tenure-bound-stack"> {
  let summary = "Keep stack allocations in loops from growing the stack";
  let description = [{
    A static `memref.alloca` in a loop moves to the start of
    its function. The stack space of a dynamic one, or of a cast to an unranked
    memref, is given back after its last use. A buffer that may reach a later
    iteration stays as it is.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def ToLLVMPass : Pass<"tenure-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Finish the conversion to the LLVM dialect";
  let description = [{
    A failed `cf.assert`, a failed allocation, and a buffer size that overflows
    end the program with a message and exit status 1. An op that is left over is
    an error.
  }];
}
