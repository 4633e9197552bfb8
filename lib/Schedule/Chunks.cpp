#include "Schedule/Chunks.h"

#include "Dialect/Marks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// Several chunks for each worker even out unequal work.
static constexpr int64_t chunksPerWorker = 4;

void emitChunkLoop(ImplicitLocOpBuilder &builder, ChunkRequest request,
                   function_ref<void(Value, Value)> emitChunk) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  Value zero = constant(0), one = constant(1);
  Value workers = arith::IndexCastOp::create(
      builder, builder.getIndexType(),
      func::CallOp::create(builder, workerCountName, builder.getI64Type())
          .getResult(0));
  Value isAlone =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, workers, one);
  Value shared = arith::MulIOp::create(
      builder, workers, constant(request.isCostly ? 1 : chunksPerWorker));
  Value count = arith::SelectOp::create(builder, isAlone, one, shared);
  if (request.threads)
    count = arith::MinUIOp::create(builder, count, constant(request.threads));
  for (Value limit : {request.justified, request.trips})
    count = arith::MinUIOp::create(builder, count, limit);
  count = arith::MaxUIOp::create(builder, count, one);

  auto chunks = scf::ParallelOp::create(builder, zero, count, one);
  chunks->setAttr(threadedAttrName, builder.getUnitAttr());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(chunks.getBody());
  auto getStart = [&](Value chunk) -> Value {
    return arith::DivUIOp::create(
        builder, arith::MulIOp::create(builder, chunk, request.trips), count);
  };
  Value chunk = chunks.getInductionVars()[0], first = getStart(chunk);
  emitChunk(first, getStart(arith::AddIOp::create(builder, chunk, one)));
}

void declareRuntime(ModuleOp root) {
  llvm::SmallSetVector<ModuleOp, 1> modules;
  root.walk([&](scf::ParallelOp loop) {
    if (loop->hasAttr(threadedAttrName))
      modules.insert(loop->getParentOfType<ModuleOp>());
  });
  for (ModuleOp module : modules) {
    if (module.lookupSymbol(workerCountName))
      continue;
    auto builder = OpBuilder::atBlockBegin(module.getBody());
    func::FuncOp::create(builder, module.getLoc(), workerCountName,
                         builder.getFunctionType({}, builder.getI64Type()))
        .setPrivate();
  }
}

} // namespace tenure
