// Quasi-affine integer expressions: loop bounds, guards and subscripts.

#ifndef TENURE_POLYHEDRAL_EXPR_H
#define TENURE_POLYHEDRAL_EXPR_H

#include "mlir/IR/Value.h"

#include <deque>
#include <map>

namespace tenure::nest {

using llvm::ArrayRef;
using llvm::SmallVector;

using VarId = unsigned;

/// A closed range of integers whose arithmetic saturates at `infinity`.
struct Interval {
  static constexpr int64_t infinity = int64_t(1) << 60;
  int64_t low = -infinity, high = infinity;

  static Interval point(int64_t value) { return {value, value}; }
  static Interval none() { return {infinity, -infinity}; }

  bool isEmpty() const { return low > high; }
  bool isBounded() const { return low > -infinity && high < infinity; }
  /// Whether it holds nothing but 0.
  bool isZero() const { return isEmpty() || (low == 0 && high == 0); }
  Interval operator+(Interval other) const;
  Interval operator*(int64_t factor) const;
  Interval operator&(Interval other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  Interval operator|(Interval other) const;
};

/// A constant plus multiples of the variables of a Space.
class Expr {
public:
  struct Term {
    VarId var;
    int64_t factor;
    auto operator<=>(const Term &) const = default;
  };

  Expr(int64_t constant = 0) : constant(constant) {}
  static Expr of(VarId var);

  int64_t getConstant() const { return constant; }
  ArrayRef<Term> getTerms() const { return terms; }
  bool isConstant() const { return terms.empty(); }
  /// The factor of `var` itself, leaving aside quotients and extremes of it.
  int64_t getFactor(VarId var) const;

  Expr operator+(const Expr &other) const;
  Expr operator*(int64_t factor) const;
  Expr operator-(const Expr &other) const { return *this + other * -1; }
  bool operator==(const Expr &other) const = default;
  bool operator<(const Expr &other) const {
    return std::tie(constant, terms) < std::tie(other.constant, other.terms);
  }

private:
  int64_t constant;
  SmallVector<Term, 2> terms;
};

struct Var {
  enum class Kind { Loop, Symbol, Size, Quotient, Min, Max };
  Kind kind;
  /// The index of a Symbol; the memref of a Size.
  mlir::Value value = {};
  /// The dimension of a Size; the divisor of a Quotient.
  int64_t number = 0;
  SmallVector<Expr, 0> operands = {};
  /// Holds wherever the variable is used.
  Interval range = {};
  /// A guess at its value, for cost models.
  int64_t typical = 0;
};

/// Owns the variables. Equal derived variables are the same variable.
class Space {
public:
  /// What an unknown size is taken to be when costs are weighed.
  static constexpr int64_t typicalSize = 1024;

  const Var &operator[](VarId var) const { return vars[var]; }

  /// A variable that stays in [lower, upper).
  VarId createLoopVar(const Expr &lower, const Expr &upper);
  Expr getSymbol(mlir::Value index);
  Expr getSize(mlir::Value memref, int64_t dimension);
  Expr floorDiv(const Expr &expr, int64_t divisor);
  Expr ceilDiv(const Expr &expr, int64_t divisor) {
    return floorDiv(expr + (divisor - 1), divisor);
  }
  Expr mod(const Expr &expr, int64_t divisor) {
    return expr - floorDiv(expr, divisor) * divisor;
  }
  Expr min(const Expr &first, const Expr &second);
  Expr max(const Expr &first, const Expr &second);

  /// Replaces each loop, symbol or size for which `lookup` gives an expression.
  Expr substitute(const Expr &expr,
                  llvm::function_ref<const Expr *(VarId)> lookup);
  Expr substitute(const Expr &expr, VarId var, const Expr &replacement);

  /// Whether `test` holds for some loop, symbol or size that `expr` is made of.
  bool anyLeaf(const Expr &expr, llvm::function_ref<bool(VarId)> test) const;
  bool dependsOn(const Expr &expr, VarId var) const {
    return anyLeaf(expr, [&](VarId leaf) { return leaf == var; });
  }
  /// How `expr` changes when `var` grows by one, if that is a constant.
  std::optional<int64_t> getSlope(const Expr &expr, VarId var) const;

  Interval getRange(const Expr &expr) const;
  int64_t getTypical(const Expr &expr) const;

private:
  Expr intern(Var var);
  Expr getExtreme(Var::Kind kind, const Expr &first, const Expr &second);

  using Key =
      std::tuple<Var::Kind, const void *, int64_t, SmallVector<Expr, 0>>;
  std::deque<Var> vars;
  std::map<Key, VarId> interned;
};

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_EXPR_H
