#include "Polyhedral/Estimates.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace tenure::nest {

static double estimateExtent(const Space &space, const Expr &extent) {
  int64_t typical = space.getTypical(extent);
  // The difference of two unknown sizes is another unknown size.
  if (typical <= 0 && space.getRange(extent).high == Interval::infinity)
    return Space::typicalSize;
  return std::max<int64_t>(typical, 1);
}

double estimateTrips(const Space &space, const Loop &loop) {
  return estimateExtent(space, loop.getExtent());
}

double estimateRuns(const Space &space, ArrayRef<const Node *> path) {
  double runs = 1;
  for (const Node *node : path)
    if (const Loop *loop = node->asLoop())
      runs *= estimateTrips(space, *loop);
  return runs;
}

double estimateBytes(const Model &model, ArrayId array) {
  double bytes = model.arrays[array].getElementBytes();
  for (const Expr &extent : model.arrays[array].shape)
    bytes *= estimateExtent(model.space, extent);
  return bytes;
}

double estimateFootprint(const Model &model, const Site &site) {
  const Access &access = *site.access;
  double whole = estimateBytes(model, access.array);
  if (!access.isAffine())
    return whole;
  double bytes = model.arrays[access.array].getElementBytes() * access.width;
  SmallVector<const Node *> uncounted(site.path.begin(), site.path.end() - 1);
  for (const Expr &subscript : access.subscripts) {
    // The loops of a sliding window add up; those of tiles multiply.
    double product = 1, span = 1;
    llvm::erase_if(uncounted, [&](const Node *node) {
      const Loop &loop = *node->asLoop();
      if (!model.space.dependsOn(subscript, loop.var))
        return false;
      double trips = estimateTrips(model.space, loop);
      product *= trips;
      span += (trips - 1) *
              std::max(std::abs(subscript.getFactor(loop.var)), int64_t(1));
      return true;
    });
    bytes *= std::min(product, span);
  }
  return std::min(bytes, whole);
}

double estimateWork(const Step &step) {
  if (step.kind != Step::Kind::Compute || step.operands.empty())
    return 0;
  Operation *op = step.getOp();
  if (isa<arith::DivFOp, math::SqrtOp, math::RsqrtOp>(op))
    return 8;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
          arith::RemFOp>(op))
    return 16;
  if (isa<arith::MaximumFOp, arith::MinimumFOp>(op))
    return 2;
  if (isa<math::AbsFOp, math::AbsIOp, math::FmaOp, math::FloorOp, math::CeilOp,
          math::CopySignOp>(op) ||
      isa<arith::ArithDialect>(op->getDialect()))
    return 1;
  return 20;
}

double estimateWork(const Space &space, const Node &root) {
  double work = 0;
  if (const Loop *loop = root.asLoop()) {
    for (const Node &child : loop->body)
      work += estimateWork(space, child);
    return work * estimateTrips(space, *loop);
  }
  for (const Step &step : root.asStatement()->steps)
    work += step.kind == Step::Kind::Load ? 1 : estimateWork(step);
  return work + 1;
}

} // namespace tenure::nest
