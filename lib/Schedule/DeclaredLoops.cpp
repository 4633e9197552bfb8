#include "Schedule/DeclaredLoops.h"

#include "Analysis/Effects.h"
#include "Dialect/Marks.h"
#include "Report/Report.h"
#include "Schedule/Chunks.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// What a loop of unknown length, or a recursion, is taken to repeat.
static constexpr double unknownTrips = 100;
static constexpr unsigned maxCallDepth = 64;

namespace {
/// Guesses the cycles of ops, through calls. None if their order could show.
class Weigher {
public:
  std::optional<double> weigh(Operation *op);
  std::optional<double> weighRegions(Operation *op);

private:
  std::optional<double> weighCall(func::CallOp call);

  SymbolTableCollection symbols;
  llvm::DenseMap<Operation *, std::optional<double>> functions;
  unsigned depth = 0;
};
} // namespace

std::optional<double> Weigher::weighCall(func::CallOp call) {
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  if (!callee || callee.isExternal() || depth == maxCallDepth)
    return std::nullopt;
  if (auto [entry, isNew] =
          functions.try_emplace(callee, unknownTrips * unknownTrips);
      !isNew)
    return entry->second;
  ++depth;
  std::optional<double> cycles = weighRegions(callee);
  --depth;
  return functions[callee] = cycles;
}

std::optional<double> Weigher::weighRegions(Operation *op) {
  double cycles = 0;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps()) {
      std::optional<double> part = weigh(&inner);
      if (!part)
        return std::nullopt;
      cycles += *part;
    }
  return cycles;
}

std::optional<double> Weigher::weigh(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return call.getCallee() == workerCountName ? 1 : weighCall(call);
  if (getOwnEffects(op).observable ||
      isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op))
    return std::nullopt;
  std::optional<double> inside = weighRegions(op);
  double trips = op->getNumRegions() && !isa<scf::IfOp, affine::AffineIfOp>(op)
                     ? unknownTrips
                     : 1;
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    if (std::optional<APInt> count = loop.getStaticTripCount())
      trips = count->roundToDouble();
  return inside ? std::optional(*inside * trips + 0.5) : std::nullopt;
}

static void thread(scf::ParallelOp loop, double cyclesPerTrip,
                   unsigned threads) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  SmallVector<Value> trips;
  for (auto [lower, upper, step] :
       llvm::zip(loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))
    trips.push_back(arith::CeilDivUIOp::create(
        builder,
        arith::MaxSIOp::create(
            builder, arith::SubIOp::create(builder, upper, lower), zero),
        step));
  Value all = trips.front();
  for (Value inner : llvm::drop_begin(trips))
    all = arith::MulIOp::create(builder, all, inner);
  Value justified = arith::DivUIOp::create(
      builder, all,
      arith::ConstantIndexOp::create(
          builder, int64_t(cyclesPerChunk / cyclesPerTrip) + 1));

  emitChunkLoop(builder, {trips.front(), justified, threads},
                [&](Value first, Value end) {
                  Value lower = loop.getLowerBound().front(),
                        step = loop.getStep().front();
                  auto locate = [&](Value trip) -> Value {
                    return arith::AddIOp::create(
                        builder, lower,
                        arith::MulIOp::create(builder, trip, step));
                  };
                  loop.getLowerBoundMutable()[0].set(locate(first));
                  loop.getUpperBoundMutable()[0].set(locate(end));
                  loop->moveBefore(builder.getInsertionBlock(),
                                   builder.getInsertionPoint());
                });
}

/// Replaces `op` with an scf.parallel, unless it is one.
static scf::ParallelOp makeParallelOp(Operation *op) {
  if (auto loop = dyn_cast<scf::ParallelOp>(op))
    return loop;
  OpBuilder builder(op);
  Location location = op->getLoc();
  SmallVector<Value> lowers, uppers, steps;
  if (auto loop = dyn_cast<scf::ForallOp>(op)) {
    lowers = loop.getLowerBound(builder);
    uppers = loop.getUpperBound(builder);
    steps = loop.getStep(builder);
  } else {
    auto affineLoop = cast<affine::AffineParallelOp>(op);
    for (auto [position, step] : llvm::enumerate(affineLoop.getSteps())) {
      lowers.push_back(affine::AffineMaxOp::create(
          builder, location, affineLoop.getLowerBoundMap(position),
          affineLoop.getLowerBoundsOperands()));
      uppers.push_back(affine::AffineMinOp::create(
          builder, location, affineLoop.getUpperBoundMap(position),
          affineLoop.getUpperBoundsOperands()));
      steps.push_back(arith::ConstantIndexOp::create(builder, location, step));
    }
  }
  auto loop = scf::ParallelOp::create(builder, location, lowers, uppers, steps);
  Block &body = op->getRegion(0).front();
  IRRewriter rewriter(builder);
  rewriter.eraseOp(body.getTerminator());
  rewriter.inlineBlockBefore(&body, loop.getBody()->getTerminator(),
                             loop.getInductionVars());
  rewriter.eraseOp(op);
  return loop;
}

/// Whether the body of `op` needs its loop to be of the affine dialect.
static bool needsAffineLoop(Operation *op) {
  return isa<affine::AffineParallelOp>(op) &&
         op->getRegion(0)
             .walk([&](Operation *inner) {
               return isa_and_nonnull<affine::AffineDialect>(
                          inner->getDialect()) &&
                              !isa<affine::AffineYieldOp,
                                   affine::AffineApplyOp>(inner) &&
                              !isa<affine::AffineLoadOp, affine::AffineStoreOp>(
                                  inner)
                          ? WalkResult::interrupt()
                          : WalkResult::advance();
             })
             .wasInterrupted();
}

/// Turns affine loads and stores under `root` into those of the memref dialect.
static void lowerAffineAccesses(Operation *root) {
  IRRewriter rewriter(root);
  root->walk([&](Operation *op) {
    auto locate = [&](auto access) {
      rewriter.setInsertionPoint(op);
      return *affine::expandAffineMap(rewriter, op->getLoc(),
                                      access.getAffineMap(),
                                      access.getMapOperands());
    };
    if (auto load = dyn_cast<affine::AffineLoadOp>(op))
      rewriter.replaceOpWithNewOp<memref::LoadOp>(op, load.getMemRef(),
                                                  locate(load));
    else if (auto store = dyn_cast<affine::AffineStoreOp>(op))
      rewriter.replaceOpWithNewOp<memref::StoreOp>(
          op, store.getValue(), store.getMemRef(), locate(store));
  });
}

void threadDeclaredLoops(Operation *function, unsigned threads) {
  SmallVector<std::pair<Operation *, double>> chosen;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto forall = dyn_cast<scf::ForallOp>(op);
    if (op->hasAttr(threadedAttrName) || (forall && forall.getMapping()) ||
        op->getName().getDialectNamespace() == "gpu")
      return WalkResult::skip();
    if (!isa<scf::ParallelOp, scf::ForallOp, affine::AffineParallelOp>(op) ||
        op->getRegion(0).getNumArguments() == 0)
      return WalkResult::advance();
    std::optional<double> cycles = Weigher().weighRegions(op);
    if (!cycles || op->getNumResults() || needsAffineLoop(op)) {
      reportRefused(
          Stage::Schedule, op->getLoc(), "threads",
          cycles && !op->getNumResults()
              ? "it holds affine control flow that is no part of a nest"
              : Refusal("the order of its trips could show in the result",
                        "move reductions, prints, assertions, atomics and "
                        "external calls out of it"));
      return WalkResult::advance();
    }
    chosen.emplace_back(op, *cycles);
    return WalkResult::skip();
  });
  for (auto [op, cycles] : chosen) {
    reportDone(Stage::Schedule, op->getLoc(), "threads",
               "the loop runs in chunks on threads if it has enough work");
    if (isa<affine::AffineParallelOp>(op))
      lowerAffineAccesses(op);
    thread(makeParallelOp(op), cycles, threads);
  }
}

} // namespace tenure
