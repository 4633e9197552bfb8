#include "Fusion/Inline.h"

#include "Fusion/Versions.h"

namespace tenure::nest {

/// Keeps the work on one statement bounded; merging takes over from here.
static constexpr size_t maxSteps = 64;
namespace {
/// Which siblings write and read what.
struct Uses {
  Uses(const Model &model, ArrayRef<Node> nodes);

  llvm::DenseMap<ArrayId, SmallVector<size_t, 2>> writersOfClass, readers;
  llvm::DenseMap<ArrayId, unsigned> storeCount;
};
} // namespace

Uses::Uses(const Model &model, ArrayRef<Node> nodes) {
  for (auto [position, node] : llvm::enumerate(nodes))
    forEachAccess(node, [&](const Access &access, bool isWrite) {
      auto &list = isWrite
                       ? writersOfClass[model.arrays[access.array].overlapClass]
                       : readers[access.array];
      if (list.empty() || list.back() != position)
        list.push_back(position);
      if (isWrite && !node.isFixed())
        ++storeCount[access.array];
    });
}

/// Whether `load` only reads elements that `store` has written.
static bool staysInside(const Space &space, const Site &store,
                        const Site &load) {
  return llvm::all_of_zip(
      store.access->subscripts, load.access->subscripts,
      [&](const Expr &written, const Expr &read) {
        for (const Node *node : llvm::drop_end(store.path))
          if (const Loop &loop = *node->asLoop(); written.getFactor(loop.var)) {
            Expr trip = read - written.getConstant();
            return space.getRange(trip - loop.lower).low >= 0 &&
                   space.getRange(loop.upper - trip).low > 0;
          }
        return written == read;
      });
}

/// `access` of `producer`, in the trip that stores the element of `load`.
static Access moveToLoad(Space &space, Access access, const Statement &producer,
                         const Access &load) {
  llvm::SmallDenseMap<VarId, Expr> trip;
  for (auto [written, read] :
       llvm::zip(producer.getTarget().subscripts, load.subscripts))
    if (!written.isConstant())
      trip[written.getTerms()[0].var] = read - written.getConstant();
  for (Expr &subscript : access.subscripts)
    subscript = space.substitute(subscript, [&](VarId var) {
      auto entry = trip.find(var);
      return entry == trip.end() ? nullptr : &entry->second;
    });
  return access;
}

/// Whether the only write that the nest of `load` makes to the class of `input`
/// is that by the same statement to the same element, which it sets once.
static bool isReadJustInTime(const Model &model, const Access &input,
                             const Site &load) {
  return llvm::all_of(getSites(*load.path.front()), [&](const Site &site) {
    return !site.isWrite ||
           model.arrays[site.access->array].overlapClass !=
               model.arrays[input.array].overlapClass ||
           (site.path == load.path && *site.access == input &&
            input.width == 1 && isOneToOne(model.space, site));
  });
}

static std::optional<InlineCandidate>
findCandidate(Model &model, Siblings siblings, Uses &uses, size_t position) {
  Path path = {&siblings.nodes[position]};
  while (const Loop *loop = path.back()->asLoop()) {
    if (loop->body.size() != 1 || !loop->locals.empty())
      return std::nullopt;
    path.push_back(&loop->body.front());
  }
  const Statement &producer = *path.back()->asStatement();
  if (!producer.isStore())
    return std::nullopt;
  ArrayId array = producer.getTarget().array;
  InlineCandidate candidate = {{&producer.getTarget(), true, path}, {}};
  ArrayRef<size_t> readers = uses.readers[array];
  if (!siblings.declares(model, array) || uses.storeCount[array] != 1 ||
      readers.empty() || readers.front() <= position ||
      !isOneToOne(model.space, candidate.store))
    return std::nullopt;

  auto findNextWriter = [&](ArrayId overlapClass) {
    ArrayRef<size_t> writers = uses.writersOfClass[overlapClass];
    const size_t *next = llvm::upper_bound(writers, position);
    return next == writers.end() ? siblings.nodes.size() : *next;
  };
  SmallVector<const Access *> overwritten;
  for (const Step &step : producer.steps) {
    if (step.kind != Step::Kind::Load)
      continue;
    const Array &input = model.arrays[step.access.array];
    size_t writer = findNextWriter(input.overlapClass);
    if (writer < readers.back() ||
        (input.isShared && findNextWriter(worldArray) <= readers.back()))
      return std::nullopt;
    if (writer == readers.back())
      overwritten.push_back(&step.access);
  }

  bool covers = coversArray(model, candidate.store);
  llvm::SmallDenseMap<const Statement *, size_t> growth;
  for (size_t reader : readers)
    for (Site &load : getSites(siblings.nodes[reader])) {
      if (load.access->array != array)
        continue;
      const Statement &consumer = load.getStatement();
      size_t &added = growth[&consumer] += producer.steps.size() - 1;
      if (!load.access->isAffine() ||
          (added && consumer.steps.size() + added > maxSteps) ||
          (!covers && !staysInside(model.space, candidate.store, load)) ||
          (reader == readers.back() &&
           !llvm::all_of(overwritten, [&](const Access *input) {
             return isReadJustInTime(
                 model, moveToLoad(model.space, *input, producer, *load.access),
                 load);
           })))
        return std::nullopt;
      candidate.loads.push_back(std::move(load));
    }
  return candidate;
}

/// Rebuilds `consumer` with `producer` in place of each load of its target.
static void inlineInto(Space &space, Statement &consumer,
                       const Statement &producer) {
  auto append = [&](Step step, ArrayRef<int> positions) {
    for (int &input : llvm::concat<int>(step.operands, step.access.addends))
      input = input < 0 ? input : positions[input];
    return consumer.addStep(std::move(step));
  };
  SmallVector<int> positions;
  for (Step &step : std::exchange(consumer.steps, {})) {
    if (step.kind != Step::Kind::Load ||
        step.access.array != producer.getTarget().array) {
      positions.push_back(append(std::move(step), positions));
      continue;
    }
    SmallVector<int> copies;
    for (Step copy : producer.steps) {
      copy.access =
          moveToLoad(space, std::move(copy.access), producer, step.access);
      copies.push_back(append(std::move(copy), copies));
    }
    positions.push_back(copies[producer.operands[0]]);
  }
  for (int &operand : consumer.operands)
    operand = positions[operand];
  for (Access &write : consumer.writes)
    for (int &addend : write.addends)
      addend = addend < 0 ? addend : positions[addend];
}

bool inlineProducers(Model &model,
                     llvm::function_ref<bool(const InlineCandidate &)> accept) {
  return rewriteSiblings({model.nodes, nullptr}, [&](Siblings siblings) {
    if (siblings.nodes.size() < 2)
      return false;
    Uses uses(model, siblings.nodes);
    llvm::DenseSet<const Node *> inlined;
    for (size_t position = 0; position < siblings.nodes.size(); ++position) {
      std::optional<InlineCandidate> candidate =
          findCandidate(model, siblings, uses, position);
      if (!candidate || !accept(*candidate))
        continue;
      const Statement &producer = candidate->store.getStatement();
      ArrayId array = producer.getTarget().array;
      llvm::SmallSetVector<const Statement *, 4> consumers;
      for (const Site &load : candidate->loads)
        consumers.insert(&load.getStatement());
      for (size_t reader : uses.readers[array]) {
        siblings.nodes[reader].origin = nullptr;
        forEachStatement(siblings.nodes[reader], [&](Statement &statement) {
          if (consumers.contains(&statement))
            inlineInto(model.space, statement, producer);
        });
      }
      model.retireBuffer(array);
      if (siblings.owner)
        llvm::erase(siblings.owner->locals, array);
      // Its steps are dropped now, so that a long chain takes little memory.
      forEachStatement(siblings.nodes[position], [](Statement &statement) {
        statement.steps = std::vector<Step>();
      });
      inlined.insert(&siblings.nodes[position]);
    }
    eraseNodes(siblings.nodes, inlined);
    return !inlined.empty();
  });
}

} // namespace tenure::nest
