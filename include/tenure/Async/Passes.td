include "mlir/Pass/PassBase.td"

// The passes share their dialects, since each does the work of the earlier
// ones if that has not been done.
class AsyncPass<string flag> : Pass<flag, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::async::AsyncDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect", "::tenure::TenureDialect"
  ];
}

def EstimateTasksPass : AsyncPass<"tenure-estimate-tasks"> {
  let summary = "Record how much work each short task does";
  let description = [{
    Starts each async.execute that may be short with a `tenure.work`. Run it
    before loops are tiled, vectorised or threaded, so that
    `--tenure-async-to-llvm` can still prove such a task short.
  }];
}

def PropagateFailuresPass : AsyncPass<"tenure-propagate-failures"> {
  let summary = "Let a failure in a called function fail the calling task";
  let description = [{
    Where a task directly calls a func.func in which an assertion or an await
    may fail, it calls and awaits an async.func copy instead. Run it before
    `--tenure-dealloc`, which has to see the new ways out.
  }];
}

def AsyncToCoroPass : AsyncPass<"tenure-async-to-coro"> {
  let summary = "Turn async.execute and async.func into coroutines";
  let description = [{
    Each task becomes a function of `async.coro` and `async.runtime` ops, with
    separate blocks for completing, failing and being destroyed. Structured
    control flow around an await or an assertion becomes branches. Outside
    tasks, an await blocks.

    An await or assertion in a region that has no lowering to branches gets a
    warning, and behaves as it does outside a task.
  }];
}

def RefCountPass : AsyncPass<"tenure-refcount"> {
  let summary = "Count references to async handles and buffer holds";
  let description = [{
    Results and block arguments own one reference. Calls, terminators, loops
    and stores into async values take one for each operand; other ops borrow.
    A last use that takes a reference gets the value's own. Otherwise that is
    dropped after the last use, or on the edge where the value dies.

    A value that the input drops more often than it adds to is left to the
    input. A second run changes nothing.
  }];
  let options = [
    Option<"mode", "mode", "::tenure::RefCountMode",
           "::tenure::RefCountMode::Liveness", "What decides the counts",
           [{::llvm::cl::values(
             clEnumValN(::tenure::RefCountMode::Liveness, "liveness",
                        "Liveness and the standard conventions"),
             clEnumValN(::tenure::RefCountMode::Policy, "policy",
                        "Callbacks given in C++, then the default policy"))}]>
  ];
}

def AsyncToLLVMPass : AsyncPass<"tenure-async-to-llvm"> {
  let summary = "Lower coroutines, handles and holds to the runtime and LLVM";
  let description = [{
    Handles and holds become pointers, and their ops calls to the runtime and
    to LLVM's coroutine intrinsics. Other ops stay, joined by unrealized casts.

    A task that is proved short and unable to block also gets a version with no
    frame, which runs inline. The proof reads structured loops, so run this
    before lowering them.
  }];
}
