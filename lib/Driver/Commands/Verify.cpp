#include "Driver/Commands/Verify.h"

#include "Driver/Commands/CapturedOutput.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenure {

bool mayRoundDifferently(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        StringRef dialect = op->getName().getDialectNamespace();
        auto fast = dyn_cast<arith::ArithFastMathInterface>(op);
        auto flags = fast ? fast.getFastMathFlagsAttr() : nullptr;
        // TOSA and linalg have math functions of their own.
        bool differs =
            dialect == "math" || dialect == "complex" || dialect == "tosa" ||
            op->getName().getStringRef() == "linalg.softmax" ||
            (flags && flags.getValue() != arith::FastMathFlags::none);
        return differs ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

void stopClock(Libraries &libraries) {
  libraries.interpose("rtclock", reinterpret_cast<void *>(+[] { return 0.0; }));
  libraries.interpose("_mlir_ciface_nanoTime",
                      reinterpret_cast<void *>(+[] { return int64_t(0); }));
}

/// `scale` is the size of the values that `expected` may have been summed from.
static bool isClose(double actual, double expected, double tolerance,
                    double scale) {
  if (std::isnan(actual) || std::isnan(expected))
    return std::isnan(actual) && std::isnan(expected);
  if (tolerance == 0 || std::isinf(expected))
    return actual == expected && std::signbit(actual) == std::signbit(expected);
  return std::abs(actual - expected) <=
         tolerance * (std::abs(expected) + scale);
}

static Error differ(const Twine &what, StringRef actual, StringRef expected) {
  return llvm::createStringError("verification failed: " + what + " is " +
                                 actual + " when optimised, and " + expected +
                                 " as written");
}

static Error compareArrays(const Twine &name, const Array &actual,
                           const Array &expected, bool allowRounding) {
  if (actual.getShape() != expected.getShape())
    return differ(name, actual.describe(), expected.describe());
  if (actual.getBytes() == expected.getBytes())
    return Error::success();

  auto type = dyn_cast<FloatType>(expected.getElementType());
  double tolerance = 0, scale = 0;
  if (type && allowRounding) {
    tolerance = std::ldexp(1, -int(type.getFPMantissaWidth()) * 5 / 8);
    for (int64_t index = 0; index < expected.size(); ++index)
      if (double value = expected.getAsDouble(index); std::isfinite(value))
        scale += std::abs(value) / expected.size();
  }
  auto spell = [](const Array &array, int64_t index) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    array.printElement(stream, index);
    return text;
  };
  for (int64_t index = 0; index < expected.size(); ++index)
    if (type ? !isClose(actual.getAsDouble(index), expected.getAsDouble(index),
                        tolerance, scale)
             : spell(actual, index) != spell(expected, index))
      return differ("element " + Twine(index) + " of " + name,
                    spell(actual, index), spell(expected, index));
  return Error::success();
}

static Error compareText(StringRef actual, StringRef expected,
                         bool allowRounding) {
  constexpr StringLiteral separators = " \t\n,[]()";
  for (size_t count = 1; !actual.empty() || !expected.empty(); ++count) {
    auto [got, restOfActual] = llvm::getToken(actual, separators);
    auto [wanted, restOfExpected] = llvm::getToken(expected, separators);
    double first = 0, second = 0;
    bool areAddresses = got.starts_with("0x") && wanted.starts_with("0x");
    bool areFloats =
        llvm::to_float(got, first) && llvm::to_float(wanted, second) &&
        (got.str() + wanted.str()).find_first_of(".en") != std::string::npos;
    if (got != wanted && !areAddresses &&
        !(areFloats && isClose(first, second, allowRounding ? 1e-4 : 0, 1e-2)))
      return differ("word " + Twine(count) + " of the output",
                    "'" + got.str() + "'", "'" + wanted.str() + "'");
    actual = restOfActual;
    expected = restOfExpected;
  }
  return Error::success();
}

static Expected<Outcome> callCapturing(const LoadedEntry &entry,
                                       ArrayRef<Array> arguments,
                                       std::string &text) {
  CapturedOutput output;
  Expected<Outcome> outcome = entry.callOnCopy(arguments);
  text = output.getText();
  return outcome;
}

Expected<Outcome> compareCalls(const LoadedEntry &plain,
                               const LoadedEntry &optimised,
                               ArrayRef<Array> arguments, bool allowRounding) {
  std::string expectedText, actualText;
  Expected<Outcome> expected = callCapturing(plain, arguments, expectedText);
  if (!expected)
    return expected;
  Expected<Outcome> actual = callCapturing(optimised, arguments, actualText);
  if (!actual)
    return actual;
  (llvm::outs() << actualText).flush();

  if (actual->status != expected->status)
    return differ("the exit status", llvm::itostr(actual->status),
                  llvm::itostr(expected->status));
  if (Error error = compareText(actualText, expectedText, allowRounding))
    return error;
  for (auto [name, arrays] : {std::pair("result ", &Outcome::results),
                              std::pair("argument ", &Outcome::arguments)})
    for (auto [index, got, wanted] :
         llvm::enumerate((*actual).*arrays, (*expected).*arrays))
      if (Error error =
              compareArrays(name + Twine(index), got, wanted, allowRounding))
        return error;
  llvm::errs() << "verified: the optimised program agrees with the program as "
                  "written, "
               << (allowRounding ? "up to rounding\n" : "exactly\n");
  return actual;
}

} // namespace tenure
