#include "Polyhedral/Expr.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;

namespace tenure::nest {

static constexpr int64_t infinity = Interval::infinity;

static int64_t saturate(__int128 value) {
  return std::clamp<__int128>(value, -infinity, infinity);
}

static int64_t scaleEnd(int64_t end, int64_t factor) {
  return saturate(__int128(end) * factor);
}

Interval Interval::operator+(Interval other) const {
  bool noLow = low == -infinity || other.low == -infinity;
  bool noHigh = high == infinity || other.high == infinity;
  return {noLow ? -infinity : saturate(low + other.low),
          noHigh ? infinity : saturate(high + other.high)};
}

Interval Interval::operator*(int64_t factor) const {
  if (factor < 0)
    return {scaleEnd(high, factor), scaleEnd(low, factor)};
  return {scaleEnd(low, factor), scaleEnd(high, factor)};
}

Interval Interval::operator|(Interval other) const {
  if (isEmpty() || other.isEmpty())
    return isEmpty() ? other : *this;
  return {std::min(low, other.low), std::max(high, other.high)};
}

Expr Expr::of(VarId var) {
  Expr result;
  result.terms.push_back({var, 1});
  return result;
}

int64_t Expr::getFactor(VarId var) const {
  for (Term term : terms)
    if (term.var == var)
      return term.factor;
  return 0;
}

// Indices wrap around, so the arithmetic on their expressions does too.
static int64_t wrappingAdd(int64_t a, int64_t b) { return uint64_t(a) + b; }
static int64_t wrappingMul(int64_t a, int64_t b) { return uint64_t(a) * b; }

Expr Expr::operator+(const Expr &other) const {
  Expr result(wrappingAdd(constant, other.constant));
  const Term *left = terms.begin(), *right = other.terms.begin();
  while (left != terms.end() && right != other.terms.end()) {
    if (left->var != right->var) {
      result.terms.push_back(left->var < right->var ? *left++ : *right++);
      continue;
    }
    if (int64_t sum = wrappingAdd(left->factor, right->factor))
      result.terms.push_back({left->var, sum});
    ++left, ++right;
  }
  result.terms.append(left, terms.end());
  result.terms.append(right, other.terms.end());
  return result;
}

Expr Expr::operator*(int64_t factor) const {
  Expr result(wrappingMul(constant, factor));
  for (Term term : terms)
    if (int64_t product = wrappingMul(term.factor, factor))
      result.terms.push_back({term.var, product});
  return result;
}

VarId Space::createLoopVar(const Expr &lower, const Expr &upper) {
  Interval range = {getRange(lower).low,
                    (getRange(upper) + Interval::point(-1)).high};
  range.high = std::max(range.low, range.high);
  vars.push_back({.kind = Var::Kind::Loop,
                  .range = range,
                  .typical = (getTypical(lower) + getTypical(upper) - 1) / 2});
  return vars.size() - 1;
}

Expr Space::intern(Var var) {
  auto [entry, isNew] = interned.try_emplace(
      {var.kind, var.value.getAsOpaquePointer(), var.number, var.operands},
      vars.size());
  if (isNew)
    vars.push_back(std::move(var));
  return Expr::of(entry->second);
}

Expr Space::getSymbol(Value index) {
  return intern(
      {.kind = Var::Kind::Symbol, .value = index, .typical = typicalSize});
}

Expr Space::getSize(Value memref, int64_t dimension) {
  return intern({.kind = Var::Kind::Size,
                 .value = memref,
                 .number = dimension,
                 .range = {0, infinity},
                 .typical = typicalSize});
}

Expr Space::floorDiv(const Expr &expr, int64_t divisor) {
  assert(divisor > 0 && "divisors are positive");
  Expr whole = llvm::divideFloorSigned(expr.getConstant(), divisor);
  for (Expr::Term term : expr.getTerms())
    if (term.factor % divisor == 0)
      whole = whole + Expr::of(term.var) * (term.factor / divisor);
  Expr rest = expr - whole * divisor;
  auto divide = [&](int64_t end) {
    return std::abs(end) == infinity ? end
                                     : llvm::divideFloorSigned(end, divisor);
  };
  Interval range = getRange(rest);
  range = {divide(range.low), divide(range.high)};
  if (range.isBounded() && range.low == range.high)
    return whole + range.low;
  return whole + intern({.kind = Var::Kind::Quotient,
                         .number = divisor,
                         .operands = {rest},
                         .range = range,
                         .typical = getTypical(rest) / divisor});
}

Expr Space::getExtreme(Var::Kind kind, const Expr &first, const Expr &second) {
  bool isMin = kind == Var::Kind::Min;
  Interval gap = getRange(second - first);
  if (gap.low >= 0 || gap.high <= 0)
    return (gap.low >= 0) == isMin ? first : second;
  auto pick = [&](int64_t a, int64_t b) {
    return isMin ? std::min(a, b) : std::max(a, b);
  };
  Interval a = getRange(first), b = getRange(second);
  return intern({.kind = kind,
                 .operands = {std::min(first, second), std::max(first, second)},
                 .range = {pick(a.low, b.low), pick(a.high, b.high)},
                 .typical = pick(getTypical(first), getTypical(second))});
}

Expr Space::min(const Expr &first, const Expr &second) {
  return getExtreme(Var::Kind::Min, first, second);
}

Expr Space::max(const Expr &first, const Expr &second) {
  return getExtreme(Var::Kind::Max, first, second);
}

Expr Space::substitute(const Expr &expr,
                       function_ref<const Expr *(VarId)> lookup) {
  if (!anyLeaf(expr, [&](VarId leaf) { return lookup(leaf); }))
    return expr;
  Expr result = expr.getConstant();
  for (Expr::Term term : expr.getTerms()) {
    const Var &var = vars[term.var];
    Expr part = Expr::of(term.var);
    if (var.kind == Var::Kind::Quotient)
      part = floorDiv(substitute(var.operands[0], lookup), var.number);
    else if (!var.operands.empty())
      part = getExtreme(var.kind, substitute(var.operands[0], lookup),
                        substitute(var.operands[1], lookup));
    else if (const Expr *replacement = lookup(term.var))
      part = *replacement;
    result = result + part * term.factor;
  }
  return result;
}

Expr Space::substitute(const Expr &expr, VarId var, const Expr &replacement) {
  return substitute(
      expr, [&](VarId leaf) { return leaf == var ? &replacement : nullptr; });
}

bool Space::anyLeaf(const Expr &expr, function_ref<bool(VarId)> test) const {
  return llvm::any_of(expr.getTerms(), [&](Expr::Term term) {
    ArrayRef<Expr> operands = vars[term.var].operands;
    if (operands.empty())
      return test(term.var);
    return llvm::any_of(
        operands, [&](const Expr &operand) { return anyLeaf(operand, test); });
  });
}

std::optional<int64_t> Space::getSlope(const Expr &expr, VarId var) const {
  for (Expr::Term term : expr.getTerms())
    for (const Expr &operand : vars[term.var].operands)
      if (dependsOn(operand, var))
        return std::nullopt;
  return expr.getFactor(var);
}

Interval Space::getRange(const Expr &expr) const {
  Interval range = Interval::point(saturate(expr.getConstant()));
  for (Expr::Term term : expr.getTerms())
    range = range + vars[term.var].range * term.factor;
  return range;
}

int64_t Space::getTypical(const Expr &expr) const {
  __int128 sum = expr.getConstant();
  for (Expr::Term term : expr.getTerms())
    sum += scaleEnd(vars[term.var].typical, term.factor);
  return saturate(sum);
}

} // namespace tenure::nest
