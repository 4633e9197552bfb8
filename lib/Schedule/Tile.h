// A tile is a set of trips that run together: copies of one loop, the rows, by
// vectors of another, the columns. Each statement inside runs for all of them
// before the next one starts, and the loops inside run once for the whole tile.

#ifndef TENURE_SCHEDULE_TILE_H
#define TENURE_SCHEDULE_TILE_H

#include "Polyhedral/Tree.h"

namespace tenure::nest {

/// Nodes, with the arrays that their parent has to declare for them.
struct Fragment {
  std::vector<Node> nodes = {};
  SmallVector<ArrayId, 2> locals = {};

  void append(Fragment other) {
    llvm::move(other.nodes, std::back_inserter(nodes));
    llvm::append_range(locals, other.locals);
  }
};

/// Whether a value differs from row to row, and from lane to lane.
struct Variation {
  bool byRow = false, byColumn = false;

  Variation operator|(Variation other) const {
    return {byRow || other.byRow, byColumn || other.byColumn};
  }
};

/// How an access moves through memory from one trip of a loop to the next.
enum class Walk { Still, Unit, Scattered };

/// The tile that a walk over a tree is in.
struct Tile {
  const Loop *rowLoop = nullptr, *columnLoop = nullptr;
  int rows = 1, columns = 1, lanes = 1;
  /// The arrays declared inside the tile have an instance for each part of it.
  llvm::SmallDenseMap<ArrayId, Variation, 8> locals;

  /// Steps into `loop`, to run `count` of its copies if it is tiled.
  void enter(const Loop &loop, int count);
  int getCount(Variation variation) const {
    return (variation.byRow ? rows : 1) * (variation.byColumn ? columns : 1);
  }

  Variation getVariation(const Space &space, const Expr &expr) const;
  Variation getVariation(const Space &space, const Access &access,
                         ArrayRef<Variation> steps) const;
  SmallVector<Variation> getVariations(const Space &space,
                                       const Statement &statement) const;

  Walk getColumnWalk(const Model &model, const Access &access,
                     ArrayRef<Variation> steps) const;
  /// Whether `access` is best read along the rows, in blocks to be transposed.
  bool readsAcross(const Model &model, const Access &access) const;
  /// The step of `access` from lane to lane, if it is short enough to load all
  /// that lies between and pick the lanes out; else 0.
  int64_t getShortStride(const Model &model, const Access &access) const;
  /// Whether `statement` runs up a total over the lanes.
  bool isReduction(const Model &model, const Statement &statement) const;
};

/// Whether `var` moves `access` along any dimension but the last.
bool crossesRows(const Space &space, const Access &access, VarId var);

/// The elements from one trip's access to the next's, if a vector could span
/// them.
std::optional<int64_t> getStride(const Model &model, const Access &access,
                                 VarId var);
Walk getWalk(const Model &model, const Access &access, VarId var);

/// Whether a vector of `type` lies in memory as an array of it does.
bool isVectorElement(mlir::Type type);

/// For each step: whether it depends on the old value of the target.
SmallVector<bool> findSerialSteps(const Statement &statement);

/// The op of `total = op(total, term)`, if no order of the terms gives another
/// result or the op's flags allow it.
mlir::Operation *getAssociativeOp(const Statement &statement);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_TILE_H
