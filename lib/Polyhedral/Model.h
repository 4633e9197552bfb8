// A block as plain data: trees of loops around statements on arrays. Passes
// read a block into a Model, reshape it, and write it back if that paid.

#ifndef TENURE_POLYHEDRAL_MODEL_H
#define TENURE_POLYHEDRAL_MODEL_H

#include "Analysis/Overlap.h"
#include "Polyhedral/Expr.h"

#include <variant>

namespace tenure::nest {

constexpr int64_t cacheLineBytes = 64;

using ArrayId = unsigned;

/// Stands for all state outside the buffers. Observable ops write it, and it
/// overlaps every shared array.
constexpr ArrayId worldArray = 0;

struct Array {
  mlir::Type elementType;
  mlir::Location location;
  SmallVector<Expr, 2> shape = {};
  /// The memref that holds it; null if its storage is ours to create.
  mlir::Value buffer = {};
  mlir::Attribute memorySpace = {};
  /// Every use of it is a statement of the model, so it may be reshaped.
  bool isLocal = false;
  /// Ops with unknown effects can reach it.
  bool isShared = false;
  /// Storage that we create for it must be freed by us.
  bool needsFree = false;
  bool isWindow = false;
  /// Arrays of different classes never overlap.
  ArrayId overlapClass = 0;

  /// Whether it is one value, kept in SSA form.
  bool isRegister() const { return !buffer && isLocal && shape.empty(); }
  int64_t getElementBytes() const;
};

struct Access {
  ArrayId array;
  SmallVector<Expr, 2> subscripts = {};
  /// Empty, or for each subscript the step whose value is added to it, or -1.
  SmallVector<int, 0> addends = {};
  /// Elements touched along the last dimension, by an access to a vector.
  int64_t width = 1;
  /// It may touch any element, and has no subscripts.
  bool isWhole = false;

  bool isAffine() const { return addends.empty() && !isWhole; }
  bool operator==(const Access &) const = default;
};

/// One value in the computation of a statement.
struct Step {
  enum class Kind { Outer, Index, Load, Compute };
  Kind kind;
  mlir::Type type;
  /// Outer: a value from outside the nests. Compute: the result to recompute.
  mlir::Value value = {};
  /// Load: what is read. Index: its value is the only subscript.
  Access access = {};
  /// Compute: earlier steps.
  SmallVector<int, 2> operands = {};

  const Expr &getIndex() const { return access.subscripts.front(); }
  mlir::Operation *getOp() const { return value.getDefiningOp(); }
  /// The earlier steps that this one needs, as operands or addends.
  SmallVector<int, 4> getInputs() const;
  bool operator==(const Step &) const = default;
};

struct Statement {
  enum class Kind {
    /// Stores its one operand to `writes[0]`.
    Store,
    /// Runs a copy of `op`, with the operands in place of `values`. The results
    /// go to the registers at the front of `writes`.
    Opaque,
    /// Its one operand replaces `values[0]`, a result of a nest.
    Export,
    /// `op`, at the top level, which can only be moved.
    Fixed
  };
  Kind kind;
  mlir::Location location;
  std::vector<Step> steps = {};
  SmallVector<int, 1> operands = {};
  SmallVector<Access, 1> writes = {};
  /// What `op` reads, beyond the steps.
  SmallVector<Access, 0> reads = {};
  mlir::Operation *op = nullptr;
  SmallVector<mlir::Value, 0> values = {};

  bool isStore() const { return kind == Kind::Store; }
  const Access &getTarget() const { return writes.front(); }
  /// Returns the position of `step`, which is added unless it repeats one.
  int addStep(Step step);
  /// Drops the steps that nothing uses.
  void prune();

  void forEachAccess(llvm::function_ref<void(Access &, bool isWrite)> visit);
  void forEachAccess(
      llvm::function_ref<void(const Access &, bool isWrite)> visit) const;
};

struct Node;

/// Runs `body` for `var` from `lower` up to, but not including, `upper`.
struct Loop {
  Loop(VarId var, Expr lower, Expr upper, mlir::Location location);

  VarId var;
  Expr lower, upper;
  mlir::Location location;
  std::vector<Node> body;
  /// Arrays of which each trip has its own.
  SmallVector<ArrayId, 2> locals;
  /// The input says that its trips are independent.
  bool isDeclaredParallel = false;
  /// Positive if it slides windows; see `warmUpAttrName`.
  int64_t warmUp = 0;

  /// Trips run in tiles of `copies` vectors of `lanes` each.
  int lanes = 1, copies = 1;
  bool isThreaded = false;
  /// Elements that each trip fetches for other loops; no rewrite updates them.
  SmallVector<Access, 0> prefetches;

  Expr getExtent() const { return upper - lower; }
  bool hasInnerLoop() const;
};

struct Node {
  std::variant<Loop, Statement> content;
  /// The node runs only if each of these is at least 0.
  SmallVector<Expr, 0> guards = {};
  /// At the top level: the op that the node stands for, until it is changed.
  mlir::Operation *origin = nullptr;

  Loop *asLoop() { return std::get_if<Loop>(&content); }
  const Loop *asLoop() const { return std::get_if<Loop>(&content); }
  Statement *asStatement() { return std::get_if<Statement>(&content); }
  const Statement *asStatement() const {
    return std::get_if<Statement>(&content);
  }
  bool isFixed() const {
    return asStatement() && asStatement()->kind == Statement::Kind::Fixed;
  }
  mlir::Location getLocation() const {
    return asLoop() ? asLoop()->location : asStatement()->location;
  }
};

struct Model {
  explicit Model(mlir::Block &block);

  ArrayId addArray(Array array);
  ArrayId addRegister(mlir::Type type, mlir::Location location);
  /// A new array like local `array`, whose storage is ours to create.
  ArrayId addLike(ArrayId array);
  /// Gives up the buffer of a local array, so that it can change shape.
  void retireBuffer(ArrayId array);
  /// Whether two different arrays may share memory.
  bool mayOverlap(ArrayId first, ArrayId second);

  mlir::Block &block;
  Space space;
  std::deque<Array> arrays;
  /// Every op of the block but its terminator.
  std::vector<Node> nodes;
  /// The ops that loops and statements were read from.
  std::vector<mlir::Operation *> sources;
  /// Allocations that no array uses any more.
  std::vector<mlir::Value> retiredBuffers;
  OverlapAnalysis overlap;
  /// Dependence questions that may still go to isl.
  unsigned exactQueriesLeft = 4000;
};

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_MODEL_H
