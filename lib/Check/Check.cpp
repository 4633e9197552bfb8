#include "tenure/Check/Passes.h"

#include "Analysis/Types.h"
#include "Check/Interpreter.h"
#include "Dialect/Marks.h"
#include "tenure/Dialect/Tenure.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_CHECKPASS
#include "tenure/Check/Passes.h.inc"

namespace {
struct CheckPass : impl::CheckPassBase<CheckPass> {
  void runOnOperation() override {
    SmallVector<FunctionOpInterface> functions;
    llvm::DenseSet<Operation *> callees;
    SymbolTableCollection symbols;
    bool countsReferences = false, sharesHandles = false;
    getOperation().walk([&](Operation *op) {
      if (auto function = dyn_cast<FunctionOpInterface>(op)) {
        if (!function.isExternal())
          functions.push_back(function);
        sharesHandles |=
            (function.isExternal() || function.isPublic()) &&
            llvm::any_of(llvm::concat<const Type>(function.getArgumentTypes(),
                                                  function.getResultTypes()),
                         isAsyncHandle);
      }
      if (auto call = dyn_cast<CallOpInterface>(op))
        callees.insert(call.resolveCallableInTable(&symbols));
      if (auto constant = dyn_cast<func::ConstantOp>(op))
        callees.insert(
            symbols.lookupNearestSymbolFrom(op, constant.getValueAttr()));
      countsReferences |= op->hasAttr(countedAttrName) ||
                          isa<async::RuntimeAddRefOp, async::RuntimeDropRefOp,
                              AddRefOp, DropRefOp>(op);
    });

    // A function that is called is checked in the light of its calls if
    // possible.
    check::Findings findings;
    check::Interpreter interpreter(findings, countsReferences, sharesHandles);
    for (FunctionOpInterface function : functions)
      if (!callees.contains(function))
        interpreter.check(function, /*followsAbi=*/function.isPublic());
    for (FunctionOpInterface function : functions)
      if (callees.contains(function) &&
          (function.isPublic() || !interpreter.hasCalled(function)))
        interpreter.check(function, /*followsAbi=*/false);
    if (failed(findings.emit()))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

} // namespace tenure
