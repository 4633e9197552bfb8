// What is known on one path through a program.

#ifndef TENURE_CHECK_STATE_H
#define TENURE_CHECK_STATE_H

#include "mlir/IR/Operation.h"

#include <memory>

namespace tenure::check {

/// What an SSA value holds.
struct Fact {
  enum Kind { Nothing, Constant, Function, Truth, Buffer, Address, Handle };
  enum Flag {
    /// Of a truth: it is the opposite of its cell.
    Negated = 1,
    /// Of a buffer: it is a view that must not be freed.
    View = 2,
    /// Of a buffer: its indices are not those of the allocation.
    Reindexed = 4,
    /// Of a buffer or an address: it may point inside the allocation.
    Shifted = 8,
    /// Of an address: it is the pointer that the allocator returned.
    Allocated = 16,
  };

  Kind kind = Nothing;
  /// The constant, the number of a function, or else the index of a cell.
  int64_t number = 0;
  unsigned flags = 0;

  bool hasCell() const { return kind > Function; }
  bool operator==(const Fact &) const = default;
};

enum class Owner { Unknown, Heap, Stack, Global, Caller };

/// An allocation, an async object, or a condition.
struct Cell {
  mlir::Value origin;
  /// The op that freed it, or that gave up its last reference.
  mlir::Operation *end = nullptr;
  /// A handle is owned by `Heap` if we know how many references we have.
  Owner owner = Owner::Unknown;
  /// Code that we do not follow can reach it. For a condition: it may depend on
  /// something that we have lost track of.
  bool isHidden = false;
  /// The references to a handle. For a condition: 0, 1, or -1 while undecided.
  int64_t count = 0;
  /// A stack buffer that a recursive call has made.
  bool isOfRecursion = false;
  /// A handle that has not been made ready keeps a reference of its own.
  bool isUnset = false;
  /// A handle that is also in an array on the stack, for an early exit to drop.
  bool isListed = false;
  /// What an async value holds, or a buffer of one condition.
  Fact payload = {};
};

/// An access by a task that is not known to be complete.
struct TaskAccess {
  int64_t buffer;
  mlir::Operation *op;
  bool writes;
  bool isWhole;
  /// The element, if the indices are constant.
  std::optional<llvm::SmallVector<int64_t>> element;
  /// The nesting depth of the running task that is ordered after it; 0 if none.
  unsigned orderedIn;
  /// The task may have been awaited out of our sight.
  bool isDoubtful = false;
  /// It happens only if some loop runs.
  bool isConditional = false;
  /// The handles whose readiness implies that it has happened.
  llvm::SmallVector<int64_t, 2> doneBy = {};

  bool operator==(const TaskAccess &) const = default;
};

/// The assumptions that lead to a path, last first.
struct Step {
  /// Up to this much doubt, a path is taken to be feasible.
  static constexpr unsigned oneCondition = 1;
  /// A trip count, or a choice inside a loop.
  static constexpr unsigned tripCount = 2;
  /// A choice that may depend on something that we have lost track of.
  static constexpr unsigned guess = 1 << 16;

  std::shared_ptr<const Step> previous;
  mlir::Operation *op;
  const char *note;
  uint64_t totalDoubt;
};

struct State {
  /// Sorted by the number of each value that is still to be used. It is flat
  /// because every branch copies it.
  std::vector<std::pair<unsigned, Fact>> facts;
  /// The operands of the last terminator, on their way.
  llvm::SmallVector<Fact> passed;
  std::vector<Cell> cells;
  std::vector<TaskAccess> accesses;
  std::shared_ptr<const Step> trail;
  /// Tasks may really run in an order that differs from the one we follow.
  bool isOutOfOrder = false;

  Cell &operator[](Fact fact) { return cells[fact.number]; }
  Fact add(Fact::Kind kind, const Cell &cell);

  std::optional<Fact> lookup(unsigned number) const;
  void remember(unsigned number, Fact fact);
  /// Returns whether anything was known.
  bool forget(unsigned number);

  /// The value of a condition, if it is decided on this path.
  std::optional<bool> getTruth(Fact fact) const;

  void assume(mlir::Operation *op, const char *note, unsigned doubt);
  uint64_t getDoubt() const;

  /// Drops the cells that nothing refers to, passing each to `onDrop`, and
  /// numbers the rest in a canonical order.
  void collect(llvm::function_ref<void(const Cell &)> onDrop);

  /// After `collect`, equal for states that differ only in how they came about.
  std::vector<int64_t> getKey() const;
};

/// Unlike `std::vector`, it moves its states when it grows.
using States = llvm::SmallVector<State, 0>;

/// Keeps one of each set of collected states with equal keys.
void mergeEqual(States &states);

/// Also merges those that differ only in how many accesses a loop has made.
void mergeTrips(States &states);

} // namespace tenure::check

#endif // TENURE_CHECK_STATE_H
