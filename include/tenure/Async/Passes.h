#ifndef TENURE_ASYNC_PASSES_H
#define TENURE_ASYNC_PASSES_H

#include "mlir/Pass/Pass.h"

#include <functional>
#include <optional>

namespace tenure {

enum class RefCountMode { Liveness, Policy };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tenure/Async/Passes.h.inc"

/// Gives the change of count that one use of a handle or hold needs, or nothing
/// to leave that to the next policy.
///
/// A positive change is added before the op, which takes those references. A
/// negative one is dropped after the op; at a last use it includes the value's
/// own reference. On every other path the pass drops that one itself.
using RefCountPolicy = std::function<std::optional<int>(mlir::OpOperand &)>;

/// 1 for a use that hands a reference on, else 0. It never drops at a use, so
/// it is right however often the use runs.
int getDefaultCountChange(mlir::OpOperand &use);

/// --tenure-refcount=mode=policy, asking `policies` in order and then the
/// default.
std::unique_ptr<mlir::Pass>
createPolicyRefCountPass(llvm::ArrayRef<RefCountPolicy> policies);

} // namespace tenure

#endif // TENURE_ASYNC_PASSES_H
