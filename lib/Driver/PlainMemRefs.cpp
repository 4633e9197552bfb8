#include "tenure/Driver/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_PLAINMEMREFSPASS
#include "tenure/Driver/Passes.h.inc"

static bool showsTiledLayout(FunctionOpInterface function) {
  if (!function.isPublic() && !function.isExternal())
    return false;
  return function.getFunctionType()
      .walk([](MemRefType type) {
        return type.isStrided() ? WalkResult::advance()
                                : WalkResult::interrupt();
      })
      .wasInterrupted();
}

static void simplifyTypes(ModuleOp module, bool keepTiles) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](MemRefType type) -> Type {
    return MemRefType::get(type.getShape(), type.getElementType(),
                           keepTiles || type.isStrided()
                               ? type.getLayout()
                               : MemRefLayoutAttrInterface());
  });
  replacer.addReplacement([](UnrankedMemRefType type) -> Type {
    return UnrankedMemRefType::get(type.getElementType(), Attribute());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);

  auto dropLayoutSymbols = [](auto alloc) {
    if (alloc.getType().getLayout().isIdentity())
      alloc.getSymbolOperandsMutable().clear();
  };
  module.walk([&](Operation *op) {
    if (auto alloc = dyn_cast<memref::AllocOp>(op))
      dropLayoutSymbols(alloc);
    if (auto alloca = dyn_cast<memref::AllocaOp>(op))
      dropLayoutSymbols(alloca);
    if (isa<memref::MemorySpaceCastOp>(op)) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  });
}

namespace {
struct PlainMemRefsPass : impl::PlainMemRefsPassBase<PlainMemRefsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    bool tilesAreVisible =
        llvm::any_of(module.getOps<FunctionOpInterface>(), showsTiledLayout);
    simplifyTypes(module, tilesAreVisible);
    if (!tilesAreVisible)
      return;
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(memref::createNormalizeMemRefsPass());
    if (failed(runPipeline(passes, module)))
      signalPassFailure();
  }
};
} // namespace
} // namespace tenure
