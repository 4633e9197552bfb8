#include "Ownership/Normalize.h"

#include "Analysis/Effects.h"
#include "Dialect/Marks.h"
#include "Ownership/Buffers.h"
#include "Ownership/Program.h"
#include "Report/Report.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tenure/Dialect/Tenure.h"

using namespace mlir;

namespace tenure {

static void expandDealloc(bufferization::DeallocOp op, BufferBuilder &builder) {
  builder.moveBefore(op);
  SmallVector<Condition> owned, retained(op.getRetained().size()), freed;
  for (auto [buffer, flag] : llvm::zip(op.getMemrefs(), op.getConditions())) {
    Condition isOwned(flag);
    if (APInt constant; matchPattern(flag, m_ConstantInt(&constant)))
      isOwned = constant.isOne();
    Condition isSpared;
    for (auto [kept, result] : llvm::zip(op.getRetained(), retained)) {
      Condition isSame = builder.isSameAllocation(buffer, kept);
      result = builder.either(result, builder.both(isOwned, isSame));
      isSpared = builder.either(isSpared, isSame);
    }
    for (auto [earlier, wasOwned] : llvm::zip(op.getMemrefs(), owned))
      isSpared = builder.either(
          isSpared,
          builder.both(wasOwned, builder.isSameAllocation(buffer, earlier)));
    owned.push_back(isOwned);
    freed.push_back(builder.both(isOwned, builder.negate(isSpared)));
  }
  for (auto [buffer, isFreed] : llvm::zip(op.getMemrefs(), freed))
    builder.when(isFreed, [&] { memref::DeallocOp::create(builder, buffer); });
  for (auto [result, condition] : llvm::zip(op.getResults(), retained))
    result.replaceAllUsesWith(builder.materialize(condition));
  op.erase();
}

/// A reduction has no room for a flag beside its buffer, and nothing can follow
/// it in its iteration to free a buffer that it reads.
static bool reducesWithBuffers(scf::ParallelOp loop) {
  bool found = llvm::any_of(loop.getResults(), isBuffer);
  visitUsedValuesDefinedAbove(
      loop.getBody()->getTerminator()->getRegions(), [&](OpOperand *use) {
        found |= isBuffer(use->get()) &&
                 use->get().getParentBlock() == loop.getBody();
      });
  return found;
}

static void makeSequential(scf::ParallelOp loop, IRRewriter &rewriter) {
  reportDone(Stage::Ownership, loop.getLoc(), "sequence",
             "a reduction over buffers runs in order");
  rewriter.setInsertionPoint(loop);
  auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
  auto buildBody = [&](OpBuilder &builder, Location, ValueRange indices,
                       ValueRange partials) {
    Block *body = builder.getInsertionBlock();
    rewriter.mergeBlocks(loop.getBody(), body, indices);
    scf::ValueVector combined;
    for (auto [region, partial, operand] :
         llvm::zip(reduce.getReductions(), partials, reduce.getOperands())) {
      Operation *end = region.front().getTerminator();
      rewriter.mergeBlocks(&region.front(), body, {partial, operand});
      combined.push_back(end->getOperand(0));
      rewriter.eraseOp(end);
    }
    rewriter.eraseOp(reduce);
    builder.setInsertionPointToEnd(body);
    return combined;
  };
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), loop.getInitVals(), buildBody);
  rewriter.replaceOp(loop, nest.results);
}

static bool holdsBuffers(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && isa<BaseMemRefType>(buffer.getElementType());
}

/// Copies the elements whose indices are valid in both.
static void copyElements(Value from, Value to, BufferBuilder &builder) {
  int64_t rank = cast<MemRefType>(from.getType()).getRank();
  SmallVector<Value> starts(rank, arith::ConstantIndexOp::create(builder, 0));
  SmallVector<Value> steps(rank, arith::ConstantIndexOp::create(builder, 1));
  SmallVector<Value> ends;
  for (int64_t dim : llvm::seq(rank)) {
    Value fromSize = builder.createOrFold<memref::DimOp>(from, dim);
    Value toSize = builder.createOrFold<memref::DimOp>(to, dim);
    ends.push_back(builder.createOrFold<arith::MinUIOp>(fromSize, toSize));
  }
  scf::buildLoopNest(builder, builder.getLoc(), starts, ends, steps,
                     [&](OpBuilder &body, Location loc, ValueRange at) {
                       Value item = memref::LoadOp::create(body, loc, from, at);
                       memref::StoreOp::create(body, loc, item, to, at);
                     });
}

/// For memref.copy, memref.realloc and bufferization.clone.
static void expandContainerCopy(Operation *op, BufferBuilder &builder) {
  builder.moveBefore(op);
  Value source = op->getOperand(0);
  if (isa<memref::CopyOp>(op)) {
    copyElements(source, op->getOperand(1), builder);
    return op->erase();
  }
  auto type = cast<MemRefType>(op->getResult(0).getType());
  SmallVector<Value> sizes(op->getOperands().drop_front());
  for (int64_t dim : llvm::seq(type.getRank()))
    if (isa<bufferization::CloneOp>(op) && type.isDynamicDim(dim))
      sizes.push_back(memref::DimOp::create(builder, source, dim));
  MemRefType dense = MemRefType::Builder(type).setLayout({});
  Value fresh = memref::AllocOp::create(builder, dense, sizes);
  copyElements(source, fresh, builder);
  if (isa<memref::ReallocOp>(op))
    memref::DeallocOp::create(builder, source);
  op->getResult(0).replaceAllUsesWith(
      builder.createOrFold<memref::CastOp>(type, fresh));
  op->erase();
}

static bool isContainerCopy(Operation *op) {
  return isa<memref::CopyOp, memref::ReallocOp, bufferization::CloneOp>(op) &&
         holdsBuffers(op->getOperand(0).getType()) &&
         holdsBuffers(isa<memref::CopyOp>(op) ? op->getOperand(1).getType()
                                              : op->getResult(0).getType());
}

static bool mayShiftAlignedPointer(Operation *op) {
  if (llvm::none_of(op->getResults(), isBuffer) ||
      llvm::none_of(op->getOperands(), isBuffer))
    return false;
  return isa<memref::ViewOp>(op) ||
         !isa_and_present<memref::MemRefDialect, arith::ArithDialect,
                          scf::SCFDialect, affine::AffineDialect,
                          func::FuncDialect, TenureDialect,
                          bufferization::BufferizationDialect>(
             op->getDialect());
}

static bool needsRewrite(Operation *op) {
  if (auto loop = dyn_cast<scf::ParallelOp>(op))
    return reducesWithBuffers(loop);
  return isa<bufferization::DeallocOp>(op) || isContainerCopy(op) ||
         (llvm::any_of(op->getOperandTypes(), holdsBuffers) &&
          isa<linalg::LinalgOp>(op));
}

namespace {
struct Survey {
  void visit(Operation *op) {
    if (op->getNumRegions() != 0 && op->getDiscardableAttr(settledAttrName))
      return;
    viewsShift |= mayShiftAlignedPointer(op);
    if (needsRewrite(op))
      rewrites.push_back(op);
    for (Region &region : op->getRegions())
      visit(region);
  }

  void visit(Region &region) {
    size_t numRewrites = rewrites.size();
    // All blocks can be reached if each has a predecessor above it.
    llvm::SmallDenseSet<Block *> targets;
    bool isSurelyReachable = true;
    for (Block &block : region) {
      isSurelyReachable &= targets.erase(&block) || block.isEntryBlock();
      for (Operation &op : block)
        visit(&op);
      targets.insert_range(block.getSuccessors());
    }
    IRRewriter rewriter(region.getContext());
    if (isSurelyReachable || failed(eraseUnreachableBlocks(rewriter, region)))
      return;
    rewrites.truncate(numRewrites);
    visit(region);
  }

  bool viewsShift = false;
  /// Outer ops come first.
  SmallVector<Operation *> rewrites;
};
} // namespace

bool normalizeForOwnership(Operation *module) {
  Survey survey;
  survey.visit(module);
  IRRewriter rewriter(module->getContext());
  BufferBuilder builder(module->getLoc(), survey.viewsShift);
  for (Operation *op : llvm::reverse(survey.rewrites)) {
    if (auto dealloc = dyn_cast<bufferization::DeallocOp>(op)) {
      expandDealloc(dealloc, builder);
    } else if (auto loop = dyn_cast<scf::ParallelOp>(op)) {
      makeSequential(loop, rewriter);
    } else if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
      rewriter.setInsertionPoint(op);
      if (structured.hasPureBufferSemantics() &&
          succeeded(linalg::linalgOpToLoops(rewriter, structured)))
        op->erase();
    } else {
      expandContainerCopy(op, builder);
    }
  }
  return survey.viewsShift;
}

} // namespace tenure
