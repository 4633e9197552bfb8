#include "Polyhedral/IntegerSets.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/ilp.h>
#include <isl/lp.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

namespace tenure::nest {

/// Work limits. Past them, a wider range is given.
static constexpr unsigned long maxOperations = 3000;
static constexpr unsigned maxUnknowns = 40;

namespace {
/// Linear constraints on numbered unknowns, as expressions that are at least 0.
/// Variables of loops on a site's path belong to that site; others are shared.
class System {
public:
  explicit System(const Space &space) : space(space) {}

  Expr addUnknown() { return Expr::of(unknownCount++); }
  Expr translate(const Expr &expr, const Site &site, int side);
  void addDomain(const Site &site, int side);
  /// The subscript of the element that is touched; null if it can be any.
  std::optional<Expr> addSubscript(const Site &site, int side, size_t position);
  Interval getRange(const Expr &objective) const;

  SmallVector<Expr> constraints;

private:
  Expr translate(VarId var, const Site &site, int side);

  const Space &space;
  llvm::DenseMap<std::pair<VarId, int>, Expr> unknowns;
  unsigned unknownCount = 0;
};
} // namespace

Expr System::translate(VarId var, const Site &site, int side) {
  bool isOwn =
      space.anyLeaf(Expr::of(var), [&](VarId leaf) { return site.owns(leaf); });
  std::pair key(var, isOwn ? side : -1);
  if (auto entry = unknowns.find(key); entry != unknowns.end())
    return entry->second;
  Expr unknown = unknowns[key] = addUnknown();
  const Var &info = space[var];
  if (info.range.low > -Interval::infinity)
    constraints.push_back(unknown - info.range.low);
  if (info.range.high < Interval::infinity)
    constraints.push_back(Expr(info.range.high) - unknown);
  // An extreme is bounded on one side only, which is exact in a loop bound.
  for (const Expr &operand : info.operands) {
    Expr value = translate(operand, site, side);
    if (info.kind == Var::Kind::Quotient) {
      Expr remainder = value - unknown * info.number;
      constraints.append({remainder, Expr(info.number - 1) - remainder});
    } else {
      constraints.push_back(info.kind == Var::Kind::Min ? value - unknown
                                                        : unknown - value);
    }
  }
  return unknown;
}

Expr System::translate(const Expr &expr, const Site &site, int side) {
  Expr result = expr.getConstant();
  for (Expr::Term term : expr.getTerms())
    result = result + translate(term.var, site, side) * term.factor;
  return result;
}

void System::addDomain(const Site &site, int side) {
  for (const Node *node : site.path) {
    SmallVector<Expr> conditions(node->guards.begin(), node->guards.end());
    if (const Loop *loop = node->asLoop())
      conditions.append({Expr::of(loop->var) - loop->lower,
                         loop->upper - Expr::of(loop->var) - 1});
    for (const Expr &condition : conditions) {
      Expr constraint = translate(condition, site, side);
      constraints.push_back(constraint);
    }
  }
}

std::optional<Expr> System::addSubscript(const Site &site, int side,
                                         size_t position) {
  const Access &access = *site.access;
  if (!access.addends.empty() && access.addends[position] >= 0)
    return std::nullopt;
  Expr subscript = translate(access.subscripts[position], site, side);
  if (access.width == 1 || position + 1 < access.subscripts.size())
    return subscript;
  Expr lane = addUnknown();
  constraints.append({lane, Expr(access.width - 1) - lane});
  return subscript + lane;
}

Interval System::getRange(const Expr &objective) const {
  if (unknownCount > maxUnknowns)
    return {};
  std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)> owner(isl_ctx_alloc(),
                                                          isl_ctx_free);
  isl_ctx *context = owner.get();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);

  // isl passes a null operand on as a null result, so one check suffices.
  auto createSpace = [&] {
    return isl_space_set_alloc(context, 0, unknownCount);
  };
  auto convert = [&](const Expr &expr) {
    isl_aff *aff =
        isl_aff_val_on_domain(isl_local_space_from_space(createSpace()),
                              isl_val_int_from_si(context, expr.getConstant()));
    for (Expr::Term term : expr.getTerms())
      aff = isl_aff_set_coefficient_val(
          aff, isl_dim_in, term.var, isl_val_int_from_si(context, term.factor));
    return aff;
  };
  isl_basic_set *pairs = isl_basic_set_universe(createSpace());
  for (const Expr &constraint : constraints)
    pairs = isl_basic_set_add_constraint(
        pairs, isl_inequality_from_aff(convert(constraint)));

  isl_ctx_set_max_operations(context, maxOperations);
  auto solve = [&](auto maximise) -> std::optional<Interval> {
    auto getMaximum = [&](const Expr &expr) {
      isl_aff *aff = convert(expr);
      isl_val *value = maximise(pairs, aff);
      int64_t maximum = Interval::infinity;
      if (isl_val_is_nan(value) == isl_bool_true)
        maximum = -Interval::infinity;
      else if (isl_val_is_rat(value) == isl_bool_true &&
               std::abs(isl_val_get_d(value)) < double(Interval::infinity))
        maximum = isl_val_get_num_si(value = isl_val_floor(value));
      isl_val_free(value);
      isl_aff_free(aff);
      return maximum;
    };
    isl_ctx_reset_operations(context);
    Interval range = {-getMaximum(objective * -1), getMaximum(objective)};
    bool isDone = pairs && isl_ctx_last_error(context) == isl_error_none;
    isl_ctx_reset_error(context);
    return isDone ? std::optional(range) : std::nullopt;
  };
  // The rational solutions are quick to find, and often settle the question.
  Interval range = solve(isl_basic_set_max_lp_val).value_or(Interval());
  if (!range.isZero() && unknownCount <= maxUnknowns / 2)
    range = solve(isl_basic_set_max_val).value_or(range);
  isl_basic_set_free(pairs);
  return range;
}

Interval solveDistance(const Space &space, const Site &from, VarId fromVar,
                       const Site &to, VarId toVar) {
  System system(space);
  system.addDomain(from, 0);
  system.addDomain(to, 1);
  for (size_t position = 0; position < from.access->subscripts.size();
       ++position) {
    std::optional<Expr> first = system.addSubscript(from, 0, position),
                        second = system.addSubscript(to, 1, position);
    if (first && second)
      system.constraints.append({*first - *second, *second - *first});
  }
  Expr start = system.translate(Expr::of(fromVar), from, 0);
  return system.getRange(system.translate(Expr::of(toVar), to, 1) - start);
}

} // namespace tenure::nest
