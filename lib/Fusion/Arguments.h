// Makes the buffer arguments of functions known to be distinct: by looking at
// every call, or by a test of their address ranges on entry.

#ifndef TENURE_FUSION_ARGUMENTS_H
#define TENURE_FUSION_ARGUMENTS_H

#include "Report/Report.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace tenure {

/// Calls `optimize` on each function under `module` but the plain versions.
/// Where arguments may overlap, `gain` is first asked, with and without that
/// doubt, how much could be done. If the doubt costs, the function becomes a
/// range test that calls a version without the doubt or a plain one. For
/// scheduling, the test also asks for a last stride of 1 where that is unknown.
void optimizeFunctions(
    mlir::ModuleOp module, Stage stage,
    llvm::function_ref<double(mlir::FunctionOpInterface)> gain,
    llvm::function_ref<void(mlir::FunctionOpInterface)> optimize);

} // namespace tenure

#endif // TENURE_FUSION_ARGUMENTS_H
