#include "tenure/Driver/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_PLAINMEMREFSPASS
#include "tenure/Driver/Passes.h.inc"

static bool isTiled(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && !memref.isStrided();
}

static bool showsTiledLayout(FunctionOpInterface function) {
  if (!function.isPublic() && !function.isExternal())
    return false;
  return function.getFunctionType()
      .walk([](MemRefType type) {
        return isTiled(type) ? WalkResult::interrupt() : WalkResult::advance();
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

/// Stock's normalisation follows loads, stores and calls only, and leaves a
/// function that has any other use of a tiled buffer. So those become loops.
static LogicalResult spellOutTiledAccesses(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    if (llvm::none_of(op->getOperandTypes(), isTiled) ||
        op->hasTrait<OpTrait::MemRefsNormalizable>())
      return success();
    rewriter.setInsertionPoint(op);
    if (auto copy = dyn_cast<memref::CopyOp>(op))
      op = rewriter.replaceOpWithNewOp<linalg::CopyOp>(op, copy.getSource(),
                                                       copy.getTarget());
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    rewriter.setInsertionPoint(op);
    if (!structured ||
        failed(linalg::linalgOpToAffineLoops(rewriter, structured)))
      return emitError(op->getLoc()) << "cannot lower '" << op->getName()
                                     << "' on a tiled layout, since code "
                                        "outside the module sees such layouts";
    op->erase();
    return success();
  });
  return failure(result.wasInterrupted());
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
    if (failed(spellOutTiledAccesses(module)) ||
        failed(runPipeline(passes, module)))
      signalPassFailure();
  }
};
} // namespace
} // namespace tenure
