// An example of a downstream dialect whose ops take part in deallocation.

include "mlir/Dialect/Bufferization/IR/AllocationOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tenure/Dialect/OwnershipInterface.td"

def Pool_Dialect : Dialect {
  let name = "pool";
  let cppNamespace = "::pool";
}

class Pool_Op<string mnemonic, list<Trait> traits = []>
    : Op<Pool_Dialect, mnemonic, traits> {
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

// These two need only MLIR's interfaces.

def TakeOp : Pool_Op<"take",
    [DeclareOpInterfaceMethods<AllocationOpInterface, ["buildDealloc"]>]> {
  let summary = "Takes a buffer from a numbered pool";
  let arguments = (ins I32:$pool);
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$buffer);
}

def GiveBackOp : Pool_Op<"give_back"> {
  let summary = "Returns a buffer to its pool";
  let arguments = (ins I32:$pool, Arg<AnyMemRef, "", [MemFree]>:$buffer);
}

// These state their own rule.

def ExchangeOp : Pool_Op<"exchange",
    [DeclareOpInterfaceMethods<OwnershipOpInterface, ["buildFree"]>]> {
  let summary = "Keeps one buffer for good, and gives another from the pool";
  let arguments = (ins I32:$pool, AnyMemRef:$old);
  let results = (outs AnyMemRef:$buffer);
}

def LookUpOp : Pool_Op<"look_up",
    [DeclareOpInterfaceMethods<OwnershipOpInterface>]> {
  let summary = "Gives the part of `table` that matches `key`";
  let arguments = (ins AnyMemRef:$table, AnyMemRef:$key);
  let results = (outs AnyMemRef:$row);
}
