#ifndef TENURE_DIALECT_WORK_TD
#define TENURE_DIALECT_WORK_TD

def Tenure_WorkOp : Tenure_Op<"work"> {
  let summary = "An upper bound on the work of the task that it is in";
  let description = [{
    If no extent exceeds n, the task does at most `c0 + c1 n + c2 n^2 + ...`
    simple operations, where the c are `coefficients`. The op does nothing. It
    carries the bound past the passes that make loops hard to read.
  }];
  let arguments = (ins DenseF64ArrayAttr:$coefficients,
                       Variadic<Index>:$extents);
  let assemblyFormat = "$coefficients `(` $extents `)` attr-dict";
}

#endif // TENURE_DIALECT_WORK_TD
