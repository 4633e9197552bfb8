#ifndef TENURE_SCHEDULE_TILEEMITTER_H
#define TENURE_SCHEDULE_TILEEMITTER_H

#include "Polyhedral/Emitter.h"
#include "Schedule/Runs.h"
#include "tenure/Schedule/Passes.h"

namespace tenure::nest {

/// Writes scf loops that run tiles in vector ops, and chunks on threads.
/// Scratch memory is allocated once for a nest, or once for a chunk.
class TileEmitter : public Emitter {
public:
  TileEmitter(Model &model, const SchedulePassOptions &target)
      : Emitter(model, /*preferAffine=*/false), target(target) {}

private:
  /// One vector, or one scalar, of a tile.
  struct Place {
    int row, column;
  };
  /// The statement being written, and what has been computed for it.
  struct Progress {
    const Statement &statement;
    SmallVector<Variation> variations;
    llvm::DenseMap<std::tuple<int, int, int>, mlir::Value> values;
  };

  // Loops, in TileEmitter.cpp.
  void emitTopLevel(const Node &node) override;
  void emitLoop(const Loop &loop) override;
  void emitTiles(const Loop &loop, const Expr &lower, const Expr &upper);
  void emitTile(const Loop &loop, int count, const Expr &lastLanes);
  void emitChunks(const Loop &loop);
  void emitChunk(const Loop &loop, const Expr &lower, const Expr &upper);
  mlir::Value emitWork(const Loop &loop, llvm::DenseMap<VarId, Expr> &middles);
  void withScratch(const Loop &loop, ArrayRef<ArrayId> extra,
                   llvm::function_ref<void()> emit);
  SmallVector<mlir::Value> createUndefined(ArrayId holder) override;
  void forgetLoads() override { loaded.clear(); }

  // Statements, in TileStatements.cpp.
  void emitStatement(const Statement &statement) override;
  mlir::Value getValue(Progress &progress, int position, Place place);
  mlir::Value emitIndex(const Expr &index, Place place);
  mlir::Value emitLoad(Progress &progress, const Step &step, Place place);
  mlir::Value emitFromRun(Progress &progress, const Step &step, Place place,
                          int64_t stride, Run run);
  mlir::Value emitGather(Progress &progress, const Step &step, Place place);
  void prefetchAhead(const Access &access, mlir::Value memref,
                     SmallVector<mlir::Value> subscripts, int64_t column = 0);
  void emitPrefetches(const Access &access);
  void emitStore(Progress &progress, mlir::Value value, Place place);
  mlir::Value compute(const Step &step, SmallVector<mlir::Value> operands);
  SmallVector<mlir::Value> emitSubscripts(Progress &progress,
                                          const Access &access, Place place,
                                          const Expr &lane = 0);
  std::pair<mlir::Value, SmallVector<mlir::Value>>
  emitVectorAddress(Progress &progress, const Access &access, Place place,
                    VarId along, const Expr &lane = 0);
  Expr moveTo(const Expr &expr, Place place, const Expr &lane = 0);
  Expr clampLane(Place place, int lane);
  mlir::Value getMask(Place place, const Access &access);
  mlir::Value &getRegister(ArrayId holder, Place place);
  mlir::Value toVector(mlir::Value value);
  mlir::Value extractLane(mlir::Value value, const Expr &lane);

  // Totals over the lanes, in TileReductions.cpp.
  void startReduction(const Loop &loop, const Statement &statement);
  void finishReduction(const Loop &loop, const Statement &statement,
                       ArrayRef<mlir::Value> before);
  void emitPartialTotals(Progress &progress);
  void emitOrderedTotals(Progress &progress);
  int getRowsPerTotal(int lanes) const { return tile.rows % lanes ? 1 : lanes; }

  using LoadKey = std::pair<ArrayId, SmallVector<Expr, 2>>;
  LoadKey getLoadKey(const Access &access, Place place);

  const SchedulePassOptions &target;
  Tile tile;
  /// The lanes of the last column that are in use, and their mask if not all.
  Expr lastLanes;
  mlir::Value lastMask;
  /// What memory is known to hold here, by the first element.
  std::map<LoadKey, mlir::Value> loaded;
  /// The sliding loop for which a chunk is warming up.
  const Loop *warmingUp = nullptr;
};

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_TILEEMITTER_H
