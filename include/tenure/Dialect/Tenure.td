#ifndef TENURE_DIALECT_TENURE_TD
#define TENURE_DIALECT_TENURE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Tenure_Dialect : Dialect {
  let name = "tenure";
  let summary = "The few ops that stock MLIR lacks";
  let cppNamespace = "::tenure";
  let useDefaultTypePrinterParser = 1;
  let hasCanonicalizer = 1;
}

class Tenure_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tenure_Dialect, mnemonic, traits>;

def Tenure_HoldType : TypeDef<Tenure_Dialect, "Hold"> {
  let mnemonic = "hold";
  let summary = "a counted claim on a buffer";
  let description = [{
    The buffer is freed when the last reference to its hold is dropped. A hold
    is never null. `--tenure-refcount` counts holds as it counts async handles.
  }];
}

def Tenure_AnyAsyncValue
    : Type<CPred<"::llvm::isa<::mlir::async::ValueType>($_self)">,
           "async value">;

def Tenure_HoldOp : Tenure_Op<"hold"> {
  let summary = "Makes a hold";
  let description = [{
    The hold takes over `buffer`, and passes its allocated pointer to `free` in
    the end. Without an operand it frees nothing, and stands for a buffer that
    is not ours. The holds in its slots are then dropped; with `foreign` they
    are first disowned, slots and all, as their container lives on elsewhere.
  }];
  let arguments = (ins Optional<AnyRankedOrUnrankedMemRef>:$buffer,
                       UnitAttr:$foreign);
  let results = (outs Tenure_HoldType:$hold);
  let assemblyFormat = [{
    (`foreign` $foreign^)? (`of` $buffer^ `:` type($buffer))? attr-dict
  }];
}

def Tenure_GlobalHoldOp : Tenure_Op<"global_hold"> {
  let summary = "The hold that stands for all globals";
  let description = [{
    It lives until the program ends. Its slots keep the buffers that are stored
    in globals.
  }];
  let results = (outs Tenure_HoldType:$hold);
  let assemblyFormat = "attr-dict";
}

def Tenure_KeepOp : Tenure_Op<"keep"> {
  let summary = "A use of a hold that does nothing but keep it until here";
  let arguments = (ins Tenure_HoldType:$hold);
  let assemblyFormat = "$hold attr-dict";
}

def Tenure_DisownOp : Tenure_Op<"disown"> {
  let summary = "Stops a hold from freeing its buffer";
  let description = [{
    The result says whether the hold owned the buffer until now. With `deep`,
    the holds in its slots are disowned as well, and so on.
  }];
  let arguments = (ins Tenure_HoldType:$hold, UnitAttr:$deep);
  let results = (outs I1:$owned);
  let assemblyFormat = "(`deep` $deep^)? $hold attr-dict";
}

def Tenure_GiveAwayOp : Tenure_Op<"give_away"> {
  let summary = "Hands the buffer of a hold to a caller outside the module";
  let description = [{
    Like `disown deep`, except that a buffer which has been stored in a global
    stays ours. The result is then false, and the caller has to get a copy.
  }];
  let arguments = (ins Tenure_HoldType:$hold);
  let results = (outs I1:$given);
  let assemblyFormat = "$hold attr-dict";
}

def Tenure_SetSlotOp : Tenure_Op<"set_slot"> {
  let summary = "Makes one hold keep another";
  let description = [{
    `container` takes a reference to `hold`, and drops the one that it had under
    `key`. Keys are arbitrary numbers. Tasks may set slots concurrently.
  }];
  let arguments = (ins Tenure_HoldType:$container, Index:$key,
                       Tenure_HoldType:$hold);
  let assemblyFormat = "$container `[` $key `]` `=` $hold attr-dict";
}

def Tenure_GetSlotOp : Tenure_Op<"get_slot"> {
  let summary = "The hold under a key, or else a new `foreign` one";
  let arguments = (ins Tenure_HoldType:$container, Index:$key);
  let results = (outs Tenure_HoldType:$hold);
  let assemblyFormat = "$container `[` $key `]` attr-dict";
}

def Tenure_AttachOp
    : Tenure_Op<"attach", [AllTypesMatch<["buffer", "payload"]>]> {
  let summary = "Puts a hold in an async value along with its buffer";
  let description = [{
    The result is `buffer`. Its one use is the `async.yield`, `async.return` or
    `async.runtime.store` that fills an async value, which takes a reference to
    `hold` and keeps it until it is destroyed.
  }];
  let arguments = (ins Tenure_HoldType:$hold,
                       AnyRankedOrUnrankedMemRef:$buffer);
  let results = (outs AnyRankedOrUnrankedMemRef:$payload);
  let assemblyFormat = "$hold `to` $buffer attr-dict `:` type($buffer)";
}

def Tenure_AttachedOp : Tenure_Op<"attached"> {
  let summary = "The hold in a ready async value, or else a new `foreign` one";
  let arguments = (ins Tenure_AnyAsyncValue:$value);
  let results = (outs Tenure_HoldType:$hold);
  let assemblyFormat = "$value attr-dict `:` qualified(type($value))";
}

def Tenure_AddRefOp : Tenure_Op<"add_ref"> {
  let summary = "Adds references to a hold";
  let arguments = (ins Tenure_HoldType:$operand,
                       ConfinedAttr<I64Attr, [IntPositive]>:$count);
  let assemblyFormat = "$operand attr-dict";
}

def Tenure_DropRefOp : Tenure_Op<"drop_ref"> {
  let summary = "Drops references to a hold";
  let arguments = (ins Tenure_HoldType:$operand,
                       ConfinedAttr<I64Attr, [IntPositive]>:$count);
  let assemblyFormat = "$operand attr-dict";
}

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

#endif // TENURE_DIALECT_TENURE_TD
