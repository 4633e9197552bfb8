#include "tenure/Dialect/Tenure.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/TypeSwitch.h"

#include "tenure/Dialect/Dialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tenure/Dialect/Types.cpp.inc"

#define GET_OP_CLASSES
#include "tenure/Dialect/Ops.cpp.inc"

void tenure::TenureDialect::initialize() {
  addTypes<HoldType>();
  addOperations<
#define GET_OP_LIST
#include "tenure/Dialect/Ops.cpp.inc"
      >();
}

/// Stock's folding takes every bound of a loop for redundant if it depends on a
/// loop around it that never runs, and leaves invalid IR. So that one goes
/// first.
static mlir::LogicalResult eraseIfNeverRun(mlir::affine::AffineForOp loop,
                                           mlir::PatternRewriter &rewriter) {
  if (!loop.hasConstantBounds() ||
      loop.getConstantLowerBound() < loop.getConstantUpperBound())
    return mlir::failure();
  rewriter.replaceOp(loop, loop.getInits());
  return mlir::success();
}

void tenure::TenureDialect::getCanonicalizationPatterns(
    mlir::RewritePatternSet &patterns) const {
  patterns.add(eraseIfNeverRun);
}
