// NumPy's file format: a magic string, a version, the length of a header, a
// Python dictionary, and the elements.

#include "Driver/Commands/Array.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using llvm::createStringError;
using llvm::Expected;

namespace tenure {

static constexpr StringLiteral magic = "\x93NUMPY";

/// The first group of `pattern` in the value of `key`, or nothing.
static std::optional<StringRef> getField(StringRef header, StringRef key,
                                         StringRef pattern) {
  SmallVector<StringRef> groups;
  if (!llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

/// The type that NumPy writes as `code`, such as "f4"; null if there is none.
static Type getElementType(StringRef code, Builder builder) {
  unsigned bytes = 0;
  if (code.empty() || !llvm::to_integer(code.drop_front(), bytes) ||
      !llvm::is_contained({1U, 2U, 4U, 8U}, bytes))
    return nullptr;
  if (code.front() == 'i' || code.front() == 'u')
    return builder.getIntegerType(8 * bytes);
  return llvm::StringSwitch<Type>(code)
      .Case("b1", builder.getI1Type())
      .Case("f2", builder.getF16Type())
      .Case("f4", builder.getF32Type())
      .Case("f8", builder.getF64Type())
      .Default(nullptr);
}

Expected<Array> parseNpy(StringRef contents, MLIRContext *context) {
  if (!contents.consume_front(magic) || contents.size() < 6)
    return createStringError("it is not a NumPy .npy file");
  bool isShort = contents.front() == 1;
  size_t length = isShort
                      ? llvm::support::endian::read16le(&contents.data()[2])
                      : llvm::support::endian::read32le(&contents.data()[2]);
  StringRef header = contents.substr(isShort ? 4 : 6, length);
  StringRef data = contents.substr((isShort ? 4 : 6) + length);

  auto code = getField(header, "descr", "['\"]([<>|=][^'\"]+)['\"]");
  auto order = getField(header, "fortran_order", "(True|False)");
  auto sizes = getField(header, "shape", "\\(([0-9, ]*)\\)");
  if (!code || !order || !sizes)
    return createStringError("its header does not describe a plain array");
  Type element = getElementType(code->drop_front(), Builder(context));
  if (!element)
    return createStringError("its element type '" + *code +
                             "' is not supported");

  SmallVector<StringRef> words;
  llvm::SplitString(*sizes, words, ", ");
  SmallVector<int64_t> shape(words.size());
  uint64_t width = Array::getBytesOf(element), bytes = width;
  for (auto [word, size] : llvm::zip_equal(words, shape))
    bytes = llvm::to_integer(word, size, 10)
                ? llvm::SaturatingMultiply<uint64_t>(bytes, size)
                : UINT64_MAX;
  if (bytes > data.size())
    return createStringError("it is shorter than its header says");

  SmallVector<int64_t> strides = computeStrides(shape);
  if (*order == "True")
    strides = llvm::to_vector(
        llvm::reverse(computeStrides(llvm::to_vector(llvm::reverse(shape)))));
  Expected<Array> array = Array::gather(element, shape, strides, data.begin());
  if (array && code->front() == '>')
    for (auto rest = array->getBytes(); !rest.empty();
         rest = rest.drop_front(width))
      std::reverse(rest.begin(), rest.begin() + width);
  return array;
}

Expected<std::string> formatNpy(const Array &array) {
  Type element = array.getElementType();
  if (isa<FloatType>(element) && !element.isF16() && !element.isF32() &&
      !element.isF64())
    return createStringError("NumPy has no type for " + array.describe());
  char kind = isa<FloatType>(element)       ? 'f'
              : element.isInteger(1)        ? 'b'
              : element.isUnsignedInteger() ? 'u'
                                            : 'i';
  std::string header;
  llvm::raw_string_ostream stream(header);
  stream << "{'descr': '<" << kind << Array::getBytesOf(element)
         << "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.getShape())
    stream << size << ", ";
  stream << ")}";
  // The elements start at a multiple of 64 bytes, after a newline.
  size_t before = magic.size() + 4;
  header.resize(llvm::alignTo(before + header.size() + 1, 64) - before, ' ');
  header.back() = '\n';

  std::string file = magic.str();
  file += {1, 0, char(header.size() & 255), char(header.size() >> 8)};
  file += header;
  file.append(array.getBytes().data(), array.getBytes().size());
  return file;
}

} // namespace tenure
