#ifndef TENURE_DIALECT_OWNERSHIPINTERFACE_TD
#define TENURE_DIALECT_OWNERSHIPINTERFACE_TD

include "mlir/IR/OpBase.td"

def OwnershipOpInterface : OpInterface<"OwnershipOpInterface"> {
  let cppNamespace = "::tenure";
  let description = [{
    For ops whose treatment of buffers MLIR's effect, view and allocation
    interfaces cannot express. `--tenure-dealloc` then asks none of those.
  }];
  let methods = [
    InterfaceMethod<"Says what the op does to its buffer operands and results.",
      "::tenure::OwnershipRule", "getOwnershipRule">,
    InterfaceMethod<[{
        Builds the ops that free `buffer`, a result that this op has allocated,
        and returns true. They are copied to wherever the buffer ends, whatever
        its name and shape there. If it returns false, as it does by default,
        the buffer gets a `memref.dealloc`.
      }],
      "bool", "buildFree",
      (ins "::mlir::OpBuilder &":$builder, "::mlir::Value":$buffer), [{}],
      [{ return false; }]>,
  ];
}

#endif // TENURE_DIALECT_OWNERSHIPINTERFACE_TD
