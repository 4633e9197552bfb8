#include "Fusion/Merge.h"

#include "Fusion/Graph.h"
#include "Polyhedral/Dependences.h"
#include "Polyhedral/Estimates.h"

namespace tenure::nest {

/// Keeps the work on one loop bounded, and its streams within the cache's
/// means.
static constexpr size_t maxStatements = 48;

/// How far one trip moves a subscript, as a fraction; 0 if it does not say.
static std::pair<int64_t, int64_t> getPace(const Space &space,
                                           const Expr &subscript, VarId var) {
  for (Expr::Term term : subscript.getTerms())
    if (const Var &part = space[term.var]; part.kind == Var::Kind::Quotient &&
                                           !subscript.getFactor(var) &&
                                           part.operands[0].getFactor(var) == 1)
      return {term.factor, part.number};
  return {subscript.getFactor(var), 1};
}

/// Finds the scales that make both loops move at one pace through an array.
static void findScales(const Space &space, const Site &first, VarId firstVar,
                       const Site &second, VarId secondVar, MergePlan &plan) {
  for (auto [a, b] :
       llvm::zip(first.access->subscripts, second.access->subscripts)) {
    auto [firstStep, firstTrips] = getPace(space, a, firstVar);
    auto [secondStep, secondTrips] = getPace(space, b, secondVar);
    if (firstStep <= 0 || secondStep <= 0 ||
        std::max({firstStep, secondStep, firstTrips, secondTrips}) > (1 << 20))
      continue;
    int64_t common = std::lcm(firstStep, secondStep);
    plan.firstScale = firstTrips * (common / firstStep);
    plan.secondScale = secondTrips * (common / secondStep);
    return;
  }
}

static void scale(Model &model, Node &node, int64_t factor) {
  if (factor > 1)
    stripMine(model, node, factor);
}

/// Fills in the distance and links of loops that need no further scaling.
static void align(FusionContext &context, const Node &first, const Node &second,
                  MergePlan &plan) {
  Model &model = context.model;
  SmallVector<Site, 0> later = getSites(second);
  for (const Site &a : getSites(first))
    for (const Site &b : later) {
      if (!mayConflict(model, a, b))
        continue;
      ArrayId array = a.access->array;
      if (array != b.access->array || a.access->isWhole || b.access->isWhole) {
        plan.objection =
            array == worldArray || b.access->array == worldArray
                ? Refusal("an op with unknown or visible effects has to keep "
                          "its order",
                          "move prints and calls out of the loops, or inline "
                          "the callees")
            : array == b.access->array
                ? "an op uses a buffer in a way that is not understood"
                : Refusal(
                      "two of their buffers may overlap",
                      "if they never do, say so with memref.distinct_objects");
        return;
      }
      Interval distance =
          getDistance(model, a, first.asLoop()->var, b, second.asLoop()->var,
                      context.options.maximal);
      if (distance.isEmpty())
        continue;
      plan.distance = plan.distance | distance;
      plan.links.insert(array);
      plan.isFlow |= a.isWrite && !b.isWrite;
      if (distance.low == -Interval::infinity) {
        plan.objection = Refusal(
            "a trip of the second needs trips of the first that "
            "are no fixed distance ahead",
            "if one walks the buffer transposed, interchange its loops");
        return;
      }
    }
}

/// Whether `loop` has buffers, and would sit out most trips beside `other`.
static bool allocatesInVain(const Model &model, const Loop &loop,
                            const Loop &other) {
  constexpr double muchLonger = 4;
  return estimateTrips(model.space, other) >
             muchLonger * estimateTrips(model.space, loop) &&
         llvm::any_of(loop.locals, [&](ArrayId local) {
           return !model.arrays[local].isRegister();
         });
}

MergePlan planMerge(FusionContext &context, const Node &first,
                    const Node &second) {
  Model &model = context.model;
  MergePlan plan;
  if (countStatements(first) + countStatements(second) > maxStatements)
    return {"the merged loop would have too many statements"};
  SmallVector<Site, 0> later = getSites(second);
  for (const Site &a : getSites(first))
    for (const Site &b : later)
      if (a.isWrite && a.access->array == b.access->array)
        findScales(model.space, a, first.asLoop()->var, b, second.asLoop()->var,
                   plan);
  // Such a loop would come out of its own blocks unchanged, again and again.
  auto isOneBlock = [&](const Node &node, int64_t factor) {
    return factor > 1 &&
           getMostTrips(model.space, *node.asLoop()).value_or(factor + 1) <=
               factor;
  };
  if (isOneBlock(first, plan.firstScale) ||
      isOneBlock(second, plan.secondScale))
    return {"one trip of one loop would take all trips of the other"};
  std::optional<Node> scaled[2];
  auto getScaled = [&](const Node &node, int64_t factor, int side) -> auto & {
    if (factor > 1)
      scale(model, scaled[side].emplace(node), factor);
    return factor > 1 ? *scaled[side] : node;
  };
  const Node &a = getScaled(first, plan.firstScale, 0),
             &b = getScaled(second, plan.secondScale, 1);
  if (allocatesInVain(model, *a.asLoop(), *b.asLoop()) ||
      allocatesInVain(model, *b.asLoop(), *a.asLoop()))
    return {Refusal(
        "the shorter would allocate its buffers in every trip of the longer",
        "allocate them before the loop")};
  align(context, a, b, plan);
  // The merged loop spans the shift, even where neither part has a trip.
  constexpr int64_t maxShift = 1 << 12;
  if (!plan.objection && std::abs(plan.getShift()) > maxShift)
    plan.objection = "the second would run too far behind the first";
  if (plan.objection || context.options.maximal)
    return plan;
  if ((scaled[0] || scaled[1]) &&
      !(first.asLoop()->hasInnerLoop() && second.asLoop()->hasInnerLoop()))
    plan.objection = "their different strides would cost them their vectors";
  else
    plan.objection = weighMerge(context, a, b, plan);
  return plan;
}

Node applyMerge(Model &model, Node first, Node second, const MergePlan &plan) {
  Space &space = model.space;
  scale(model, first, plan.firstScale);
  scale(model, second, plan.secondScale);
  Loop &a = *first.asLoop(), &b = *second.asLoop();
  b.lower = b.lower + plan.getShift();
  b.upper = b.upper + plan.getShift();
  Loop merged = a.lower == b.lower && a.upper == b.upper
                    ? copyHeader(a)
                    : createLoop(space, space.min(a.lower, b.lower),
                                 space.max(a.upper, b.upper), a.location);
  merged.isDeclaredParallel =
      a.isDeclaredParallel && b.isDeclaredParallel && !plan.slides();
  Expr trip = Expr::of(merged.var);
  if (a.var != merged.var)
    substitute(model, first, a.var, trip);
  substitute(model, second, b.var, trip - plan.getShift());

  auto common = llvm::filter_to_vector<0>(first.guards, [&](const Expr &guard) {
    return llvm::is_contained(second.guards, guard);
  });
  for (Node *part : {&first, &second}) {
    Loop &loop = *part->asLoop();
    auto guards = llvm::filter_to_vector(part->guards, [&](const Expr &guard) {
      return !llvm::is_contained(common, guard);
    });
    if (loop.lower != merged.lower)
      guards.push_back(trip - loop.lower);
    if (loop.upper != merged.upper)
      guards.push_back(loop.upper - trip - 1);
    for (Node &child : loop.body) {
      for (const Expr &guard : guards)
        if (!llvm::is_contained(child.guards, guard))
          child.guards.push_back(guard);
      merged.body.push_back(std::move(child));
    }
    llvm::append_range(merged.locals, loop.locals);
  }
  return {std::move(merged), std::move(common)};
}

/// Whether the buffers of `loop` can be allocated in trips that it sits out.
static bool hasOnlySafeLocals(const Model &model, const Loop &loop) {
  return llvm::all_of(loop.locals, [&](ArrayId local) {
    return llvm::none_of(model.arrays[local].shape, [&](const Expr &size) {
      return model.space.dependsOn(size, loop.var);
    });
  });
}

static bool tryMerge(FusionContext &context, DependenceGraph &graph,
                     DependenceGraph::NodeId first,
                     DependenceGraph::NodeId second, bool isSibling) {
  Model &model = context.model;
  Node &a = graph[first], &b = graph[second];
  llvm::StringRef action = isSibling ? "merge-siblings" : "merge";
  DependenceGraph::Passage passage = graph.findPassage(first, second);
  MergePlan plan = {passage.obstacle};
  if (!hasOnlySafeLocals(model, *a.asLoop()) ||
      !hasOnlySafeLocals(model, *b.asLoop()))
    plan.objection =
        Refusal("the size of a buffer in it changes from trip to trip",
                "allocate that buffer at its largest size");
  if (!plan.objection)
    plan = planMerge(context, a, b);
  mlir::Location where = FusionContext::locate(a, b);
  if (plan.objection) {
    context.refused(where, action, plan.objection);
    return false;
  }
  context.done(where, action,
               isSibling       ? "merged two loops that read the same data"
               : plan.slides() ? "merged two loops, the second running behind"
                               : "merged two loops",
               {{"shift", plan.getShift()}});
  ++context.fusionCount;
  context.links.insert_range(plan.links);
  b = applyMerge(model, std::move(a), std::move(b), plan);
  graph.merge(first, second, std::move(passage));
  return true;
}

void mergeLoops(FusionContext &context) {
  using NodeId = DependenceGraph::NodeId;
  FusionMode mode = context.options.mode;
  rewriteSiblings({context.model.nodes, nullptr}, [&](Siblings siblings) {
    if (llvm::count_if(siblings.nodes, [](Node &n) { return n.asLoop(); }) < 2)
      return false;
    unsigned before = context.fusionCount;
    DependenceGraph graph(context.model);
    for (Node &node : siblings.nodes) {
      NodeId id = graph.add(std::move(node));
      if (!graph[id].asLoop())
        continue;
      // A merge brings new neighbours, so look again after each.
      llvm::SmallDenseSet<NodeId> tried;
      auto mergeAny = [&](ArrayRef<NodeId> others, bool isSibling) {
        constexpr size_t maxCandidates = 12;
        return llvm::any_of(
            others.take_front(maxCandidates), [&](NodeId other) {
              return tried.insert(other).second &&
                     tryMerge(context, graph, other, id, isSibling);
            });
      };
      while ((mode != FusionMode::Sibling &&
              mergeAny(graph.getLoopsBefore(id), false)) ||
             (mode != FusionMode::Producer &&
              mergeAny(graph.getFellowReaders(id), true))) {
      }
    }
    siblings.nodes = graph.takeNodesInOrder();
    return context.fusionCount != before;
  });
}

} // namespace tenure::nest
