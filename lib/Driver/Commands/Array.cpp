#include "Driver/Commands/Array.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/Format.h"

#include <random>

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenure {

unsigned Array::getWidth(Type element) {
  return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
}

bool Array::supports(Type element) {
  return element.isIntOrIndexOrFloat() && getWidth(element) > 0 &&
         getWidth(element) <= 64;
}

size_t Array::getBytesOf(Type element) {
  return llvm::PowerOf2Ceil(llvm::divideCeil(getWidth(element), 8));
}

Expected<Array> Array::create(Type element, ArrayRef<int64_t> shape) {
  Array array;
  array.element = element;
  array.shape.assign(shape.begin(), shape.end());
  uint64_t bytes = getBytesOf(element);
  for (int64_t size : shape)
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  constexpr size_t alignment = 64;
  if (bytes <= INT64_MAX)
    array.data.reset(static_cast<char *>(
        std::aligned_alloc(alignment, llvm::alignTo(bytes + 1, alignment))));
  if (!array.data)
    return llvm::createStringError(array.describe() +
                                   " does not fit in memory");
  std::memset(array.data.get(), 0, bytes);
  return array;
}

Expected<Array> Array::gather(Type element, ArrayRef<int64_t> shape,
                              ArrayRef<int64_t> strides, const char *first) {
  Expected<Array> array = create(element, shape);
  if (!array || array->size() == 0)
    return array;
  MutableArrayRef<char> bytes = array->getBytes();
  if (llvm::equal(strides, computeStrides(shape))) {
    std::memcpy(bytes.data(), first, bytes.size());
    return array;
  }
  int64_t width = getBytesOf(element);
  for (int64_t index = 0, count = array->size(); index < count; ++index) {
    int64_t offset = 0;
    for (int64_t dim = shape.size(), rest = index; dim-- > 0;
         rest /= shape[dim])
      offset += rest % shape[dim] * strides[dim];
    std::memcpy(&bytes[index * width], first + offset * width, width);
  }
  return array;
}

APInt Array::getBits(int64_t index) const {
  uint64_t bits = 0;
  size_t width = getBytesOf(element);
  std::memcpy(&bits, data.get() + index * width, width);
  return APInt(getWidth(element), bits, /*isSigned=*/false,
               /*implicitTrunc=*/true);
}

void Array::setBits(int64_t index, uint64_t bits) {
  size_t width = getBytesOf(element);
  std::memcpy(data.get() + index * width, &bits, width);
}

static bool isSigned(Type element) {
  return !element.isUnsignedInteger() && !element.isInteger(1);
}

double Array::getAsDouble(int64_t index) const {
  if (auto type = dyn_cast<FloatType>(element))
    return APFloat(type.getFloatSemantics(), getBits(index)).convertToDouble();
  return getBits(index).roundToDouble(isSigned(element));
}

/// The bits of the value of type `element` that `text` spells.
static std::optional<uint64_t> parseNumber(StringRef text, Type element) {
  if (auto type = dyn_cast<FloatType>(element)) {
    APFloat value(type.getFloatSemantics());
    if (errorToBool(value.convertFromString(text, APFloat::rmNearestTiesToEven)
                        .takeError()))
      return std::nullopt;
    return value.bitcastToAPInt().getZExtValue();
  }
  if (uint64_t value; llvm::to_integer(text, value, 10) &&
                      llvm::isUIntN(Array::getWidth(element), value))
    return value;
  if (int64_t value; llvm::to_integer(text, value, 10) &&
                     llvm::isIntN(Array::getWidth(element), value))
    return value;
  return std::nullopt;
}

Error Array::fill(StringRef text) {
  std::optional<uint64_t> bits = parseNumber(text, element);
  if (!bits)
    return llvm::createStringError("'" + text + "' is not a value for " +
                                   describe());
  for (int64_t index = 0, count = size(); index < count; ++index)
    setBits(index, *bits);
  return Error::success();
}

void Array::fillRandomly(uint64_t seed) {
  std::mt19937_64 generator(seed);
  auto type = dyn_cast<FloatType>(element);
  uint64_t limit = getWidth(element) > 7 ? 100 : 1U << getWidth(element);
  for (int64_t index = 0, count = size(); index < count; ++index) {
    if (!type) {
      setBits(index, generator() % limit);
      continue;
    }
    APFloat value(std::ldexp(double(int64_t(generator())), -63));
    bool losesInfo = false;
    value.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                  &losesInfo);
    setBits(index, value.bitcastToAPInt().getZExtValue());
  }
}

std::string Array::describe() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (int64_t size : shape)
    stream << size << 'x';
  stream << element;
  return text;
}

void Array::printElement(raw_ostream &stream, int64_t index) const {
  if (isa<FloatType>(element))
    stream << llvm::format("%.*g", element.isF64() ? 17 : 9,
                           getAsDouble(index));
  else
    getBits(index).print(stream, isSigned(element));
}

static void printRows(const Array &array, raw_ostream &stream, size_t dim,
                      int64_t &next) {
  ArrayRef<int64_t> shape = array.getShape();
  if (dim == shape.size())
    return array.printElement(stream, next++);
  stream << '[';
  for (int64_t row = 0; row < shape[dim]; ++row) {
    if (row > 0 && dim + 1 == shape.size())
      stream << ", ";
    else if (row > 0)
      (stream << ",\n").indent(dim + 1);
    printRows(array, stream, dim + 1, next);
  }
  stream << ']';
}

void Array::print(raw_ostream &stream) const {
  if (!shape.empty())
    stream << describe() << " =\n";
  int64_t next = 0;
  printRows(*this, stream, 0, next);
}

} // namespace tenure
