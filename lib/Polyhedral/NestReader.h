// Reads one loop op, linalg op or copy into a tree.

#ifndef TENURE_POLYHEDRAL_NESTREADER_H
#define TENURE_POLYHEDRAL_NESTREADER_H

#include "Polyhedral/IndexReader.h"
#include "Polyhedral/Read.h"
#include "mlir/IR/Operation.h"

namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace tenure::nest {

/// Gives each memref at which views end its one array.
class ArrayTable {
public:
  ArrayTable(Model &model, IndexReader &indices)
      : model(model), indices(indices) {}

  /// The array of a memref from outside the nests.
  ArrayId get(mlir::Value buffer);
  /// Describes `buffer` without making it known.
  std::optional<Array> describe(mlir::Value buffer);
  /// Adds what `op` and the ops in it do to buffers, as accesses to whole
  /// arrays. Buffers that `op` allocates are left out.
  void addEffects(mlir::Operation *op, Statement &statement);

  /// Arrays that must keep their shape, since not every access is a plain one.
  llvm::DenseSet<ArrayId> pinned;
  /// Arrays that some nest has accessed.
  llvm::DenseSet<ArrayId> accessed;

private:
  Model &model;
  IndexReader &indices;
  llvm::DenseMap<mlir::Value, ArrayId> known;
};

/// Values are not turned into statements where they are defined, but where
/// they are stored. A value that outlives some store goes to a register first.
class NestReader {
public:
  NestReader(Model &model, IndexReader &indices, ArrayTable &arrays,
             ReadOptions options)
      : model(model), indices(indices), arrays(arrays), options(options) {}

  /// The nodes that do what `op` does; fails if it is not affine enough.
  std::optional<std::vector<Node>> read(mlir::Operation *op);

private:
  /// An access whose data-dependent addends are still values.
  struct Address {
    Access access;
    SmallVector<mlir::Value, 0> addends = {};
  };
  /// The body being filled.
  struct Scope {
    std::vector<Node> nodes = {};
    SmallVector<ArrayId, 2> locals = {};
    SmallVector<Expr, 0> guards = {};
    /// Values that depend on a read, with the number of uses still to come.
    llvm::SmallMapVector<mlir::Value, unsigned, 8> live = {};
  };
  struct Range {
    Expr lower, upper;
    int64_t step = 1;
  };
  using BodyReader = llvm::function_ref<bool(ArrayRef<Expr> positions)>;

  // Structure, in NestReader.cpp.
  bool readOps(mlir::Block &block);
  bool readOp(mlir::Operation *op);
  bool readLoop(mlir::Operation *op);
  std::optional<SmallVector<Range>> readRanges(mlir::Operation *op);
  bool readInLoops(mlir::Operation *op, ArrayRef<Range> ranges,
                   BodyReader readBody, SmallVector<Expr> positions = {});
  bool readReductions(mlir::Operation *reduce, ArrayRef<ArrayId> totals);
  bool readLinalg(mlir::linalg::LinalgOp op);
  bool readCopy(mlir::Operation *op);
  std::optional<SmallVector<Expr>> readConditions(mlir::Operation *branch);
  bool readCondition(mlir::Value condition, SmallVector<Expr> &constraints);
  bool readBranch(mlir::Operation *op, ArrayRef<Expr> constraints);
  bool readAllocation(mlir::Operation *op);

  // Statements, in StatementReader.cpp.
  bool readAccess(mlir::Operation *op);
  bool readOpaque(mlir::Operation *op);
  std::optional<Address> getAddress(mlir::Value memref,
                                    SmallVector<Expr, 2> subscripts,
                                    SmallVector<mlir::Value, 0> addends = {});
  void defineLoad(mlir::Value value, Address address);
  void define(mlir::Value value, bool dependsOnRead);
  bool consume(mlir::Value value);
  bool flush();
  bool store(mlir::Value value, const Address &target, mlir::Location location);
  bool append(Statement statement, mlir::ValueRange operands,
              const Address *target = nullptr);
  int expand(mlir::Value value, Statement &statement, unsigned level);
  std::optional<ArrayId> createRegister(mlir::Value value);

  Model &model;
  IndexReader &indices;
  ArrayTable &arrays;
  ReadOptions options;
  Scope scope;
  unsigned depth = 0;
  /// A statement could not be built, so no other reading of its op is right.
  bool hasLostValues = false;
  /// Values that are read from an array or a register.
  llvm::DenseMap<mlir::Value, Address> loads;
  /// Values that sit in a register which never changes again.
  llvm::DenseSet<mlir::Value> settled;
  llvm::DenseMap<mlir::Value, ArrayId> innerBuffers;
  /// The steps of the statement being built.
  llvm::DenseMap<mlir::Value, int> expanded;
};

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_NESTREADER_H
