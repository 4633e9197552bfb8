#ifndef TENURE_DIALECT_TENURE_TD
#define TENURE_DIALECT_TENURE_TD

include "mlir/IR/OpBase.td"

def Tenure_Dialect : Dialect {
  let name = "tenure";
  let summary = "The few ops that stock MLIR lacks";
  let cppNamespace = "::tenure";
}

class Tenure_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tenure_Dialect, mnemonic, traits>;

#endif // TENURE_DIALECT_TENURE_TD
