// The coefficients come from scripts/fit_math.py, lowest power first.

#include "Codegen/InlineMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using arith::CmpFPredicate;

namespace tenure {

constexpr int fractionBits = 23;
constexpr int exponentBias = 127;
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float ln2 = std::numbers::ln2_v<float>;
constexpr float log2e = std::numbers::log2e_v<float>;

/// Adding this to a small number rounds it to an integer, which is then the low
/// bits of the sum.
constexpr float rounder = 0x1.8p23F;

namespace {
class Emitter {
public:
  Emitter(ImplicitLocOpBuilder &builder, Type type)
      : builder(builder), floats(type), integers(builder.getI32Type()) {
    if (auto vector = dyn_cast<VectorType>(type))
      integers = vector.clone(integers);
  }

  Value exp(Value x);
  Value log(Value x);
  Value tanh(Value x);
  Value erf(Value x);

private:
  template <typename Op, typename... Operands>
  Value emit(Operands... operands) {
    return Op::create(builder, operands...);
  }

  Value constant(Type type, TypedAttr value) {
    if (auto vector = dyn_cast<VectorType>(type))
      value = DenseElementsAttr::get(vector, value);
    return emit<arith::ConstantOp>(value);
  }
  Value real(float value) {
    return constant(floats, builder.getF32FloatAttr(value));
  }
  Value integer(int32_t value) {
    return constant(integers, builder.getI32IntegerAttr(value));
  }

  Value toBits(Value x) { return emit<arith::BitcastOp>(integers, x); }
  Value fromBits(Value bits) { return emit<arith::BitcastOp>(floats, bits); }
  Value fma(Value a, Value b, Value c) { return emit<math::FmaOp>(a, b, c); }
  Value mul(Value a, Value b) { return emit<arith::MulFOp>(a, b); }
  Value sub(Value a, Value b) { return emit<arith::SubFOp>(a, b); }

  /// `chosen` where `x` compares so with `bound`, else `other`.
  Value where(Value x, CmpFPredicate predicate, float bound, Value chosen,
              Value other) {
    return emit<arith::SelectOp>(emit<arith::CmpFOp>(predicate, x, real(bound)),
                                 chosen, other);
  }

  /// One instruction, which lets a NaN through.
  Value atMost(Value x, float bound) {
    return where(x, CmpFPredicate::OGT, bound, real(bound), x);
  }

  Value polynomial(Value x, ArrayRef<float> coefficients) {
    Value sum = real(coefficients.back());
    for (float coefficient : llvm::reverse(coefficients.drop_back()))
      sum = fma(sum, x, real(coefficient));
    return sum;
  }

  /// The power of two whose biased exponent is the low bits of `bits`.
  Value powerOfTwo(Value bits) {
    return fromBits(emit<arith::ShLIOp>(bits, integer(fractionBits)));
  }

  ImplicitLocOpBuilder &builder;
  Type floats;
  Type integers;
};
} // namespace

// e^x = 2^n e^r, with |r| <= ln(2) / 2.
Value Emitter::exp(Value x) {
  // At the lower bound both factors of 2^n are exactly zero, so that a masked
  // input takes no slow path for subnormal numbers.
  x = atMost(where(x, CmpFPredicate::OLT, -176, real(-176), x), 89);
  Value shift = real(rounder + 2 * exponentBias);
  Value rounded = fma(x, real(log2e), shift);
  Value n = sub(rounded, shift);
  Value r = fma(n, real(-ln2), x);
  r = fma(n, real(double(ln2) - std::numbers::ln2), r);
  Value power = polynomial(r, {1, 0.999999702F, 0.499991506F, 0.166676491F,
                               0.0418978259F, 0.00828956999F});
  // Two factors reach overflow and gradual underflow, with one rounding.
  Value both = toBits(rounded);
  Value first = emit<arith::ShRUIOp>(both, integer(1));
  Value second = emit<arith::SubIOp>(both, first);
  return mul(mul(power, powerOfTwo(first)), powerOfTwo(second));
}

// log(x) = n ln(2) + log(1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
Value Emitter::log(Value x) {
  Value isSubnormal = emit<arith::CmpFOp>(
      CmpFPredicate::OLT, x, real(std::numeric_limits<float>::min()));
  Value bits =
      toBits(emit<arith::SelectOp>(isSubnormal, mul(x, real(0x1p23F)), x));
  Value lowest =
      integer(std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2));
  Value above = emit<arith::SubIOp>(bits, lowest);
  Value n = emit<arith::AddIOp>(
      emit<arith::ShRSIOp>(above, integer(fractionBits)),
      emit<arith::SelectOp>(isSubnormal, integer(-fractionBits), integer(0)));
  Value fraction = emit<arith::AndIOp>(above, integer((1 << fractionBits) - 1));
  Value f = sub(fromBits(emit<arith::AddIOp>(fraction, lowest)), real(1));
  Value tail = polynomial(f, {-0.499999911F, 0.333339483F, -0.250017822F,
                              0.199621513F, -0.165701091F, 0.149169251F,
                              -0.143093601F, 0.0873943046F});
  Value result =
      fma(emit<arith::SIToFPOp>(floats, n), real(ln2), fma(mul(f, f), tail, f));

  result = where(x, CmpFPredicate::OLT, infinity, result, x);
  result = where(x, CmpFPredicate::OEQ, 0, real(-infinity), result);
  // All ones is a NaN, and choosing it is one bitwise or.
  return where(x, CmpFPredicate::OLT, 0, fromBits(integer(-1)), result);
}

// tanh(a) = m / (m + 2), where m = e^(2a) - 1 = 2^n (e^(2r) - 1) + (2^n - 1).
Value Emitter::tanh(Value x) {
  Value a = atMost(emit<math::AbsFOp>(x), 10);
  Value shift = real(rounder + exponentBias);
  Value rounded = fma(a, real(2 * log2e), shift);
  Value r = fma(sub(rounded, shift), real(-ln2 / 2), a);
  Value small = mul(r, polynomial(r, {2, 1.99999988F, 1.33332372F, 0.666679025F,
                                      0.267720044F, 0.0887697935F}));
  Value scale = powerOfTwo(toBits(rounded));
  Value m = fma(scale, small, sub(scale, real(1)));
  Value result = emit<arith::DivFOp>(m, emit<arith::AddFOp>(m, real(2)));
  return emit<math::CopySignOp>(result, x);
}

// erf(a) = 1 - 2^(a q), where q = log2(erfc(a)) / a is smooth. With a q = n +
// r, that is (1 - 2^n) - 2^n (2^r - 1), which loses nothing near zero.
Value Emitter::erf(Value x) {
  Value a = atMost(emit<math::AbsFOp>(x), 4);
  Value q = polynomial(a, {-1.62790704F, -0.918444693F, -0.148321569F,
                           0.0278522093F, -0.000265111361F, -0.00182816689F,
                           0.000557353662F, -5.97538274e-05F});
  Value shift = real(rounder + exponentBias);
  Value rounded = fma(a, q, shift);
  Value r = fma(a, q, sub(shift, rounded));
  Value small =
      mul(r, polynomial(r, {0.693147182F, 0.240226492F, 0.0555036739F,
                            0.00961831026F, 0.00133873837F, 0.000153825342F}));
  Value scale = powerOfTwo(toBits(rounded));
  Value result = fma(emit<arith::NegFOp>(scale), small, sub(real(1), scale));
  return emit<math::CopySignOp>(result, x);
}

Value emitInlineMath(ImplicitLocOpBuilder &builder, StringRef name, Value x) {
  auto function = llvm::StringSwitch<Value (Emitter::*)(Value)>(name)
                      .Case("exp", &Emitter::exp)
                      .Case("log", &Emitter::log)
                      .Case("tanh", &Emitter::tanh)
                      .Case("erf", &Emitter::erf)
                      .Default(nullptr);
  return function ? (Emitter(builder, x.getType()).*function)(x) : nullptr;
}

} // namespace tenure
