#include "Driver/Commands/Call.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <chrono>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using llvm::createStringError;
using llvm::Expected;

namespace tenure {

static bool isArrayType(Type type) {
  return isa<TensorType, BaseMemRefType>(type);
}

static bool isUnranked(Type type) {
  return isArrayType(type) && !cast<ShapedType>(type).hasRank();
}

static bool isSupported(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    return false;
  return Array::supports(isArrayType(type) ? getElementTypeOrSelf(type) : type);
}

/// `input` is a NumPy file, or "TYPE=VALUE", or a VALUE for the argument's
/// type.
static Expected<Array> readInput(StringRef input, Type argument,
                                 unsigned seed) {
  MLIRContext *context = argument.getContext();
  if (input.ends_with(".npy")) {
    auto file = llvm::MemoryBuffer::getFile(input);
    if (!file)
      return llvm::errorCodeToError(file.getError());
    return parseNpy((*file)->getBuffer(), context);
  }

  auto type = isArrayType(argument) ? cast<ShapedType>(argument)
                                    : RankedTensorType::get({}, argument);
  StringRef value = input;
  if (input.contains('=')) {
    ScopedDiagnosticHandler quiet(context, [](Diagnostic &) {});
    type = dyn_cast_if_present<ShapedType>(
        parseType(("tensor<" + input.split('=').first + ">").str(), context));
    value = input.split('=').second;
  }
  if (!type || !type.hasStaticShape() ||
      !Array::supports(type.getElementType()))
    return createStringError(
        "give a .npy file, or a shape and a value as in 4x8xf32=random");
  Expected<Array> array = Array::create(type.getElementType(), type.getShape());
  if (!array)
    return array;
  if (value == "random")
    array->fillRandomly(seed);
  else if (llvm::Error error = array->fill(value))
    return error;
  return array;
}

static bool fits(const Array &array, Type argument) {
  Type given = array.getElementType(), wanted = getElementTypeOrSelf(argument);
  auto getWidth = [](Type type) {
    return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  };
  if (given != wanted && !(given.isIntOrIndex() && wanted.isIntOrIndex() &&
                           getWidth(given) == getWidth(wanted)))
    return false;
  if (!isArrayType(argument))
    return array.getShape().empty();
  if (isUnranked(argument))
    return true;
  if (failed(verifyCompatibleShape(array.getShape(),
                                   cast<ShapedType>(argument).getShape())))
    return false;
  auto memref = dyn_cast<MemRefType>(argument);
  if (!memref)
    return true;
  auto [strides, offset] = memref.getStridesAndOffset();
  return memref.getLayout().isIdentity() ||
         ((offset == 0 || ShapedType::isDynamic(offset)) &&
          succeeded(verifyCompatibleShape(strides,
                                          computeStrides(array.getShape()))));
}

FailureOr<std::vector<Array>> readArguments(FunctionOpInterface entry,
                                            ArrayRef<std::string> inputs) {
  for (Type type : llvm::concat<const Type>(entry.getArgumentTypes(),
                                            entry.getResultTypes()))
    if (!isSupported(type))
      return emitError(entry.getLoc())
             << "cannot pass " << type
             << " to or from the command line; build a .so and call that";
  if (inputs.size() != entry.getNumArguments())
    return emitError(entry.getLoc())
           << "@" << entry.getName() << " takes " << entry.getNumArguments()
           << " arguments, but --input gives " << inputs.size();

  std::vector<Array> arrays;
  for (auto [argument, input] : llvm::zip_equal(entry.getArguments(), inputs)) {
    unsigned index = argument.getArgNumber();
    Type type = argument.getType();
    Expected<Array> array = readInput(input, type, index);
    if (array && fits(*array, type)) {
      arrays.push_back(std::move(*array));
      continue;
    }
    return emitError(argument.getLoc())
           << "argument " << index << " of @" << entry.getName() << " is "
           << type << ", and cannot take '" << input << "': "
           << (array ? "that is a row-major " + array->describe()
                     : toString(array.takeError()));
  }
  return arrays;
}

static SmallVector<uint64_t> getDescriptor(const Array &array) {
  auto address = reinterpret_cast<uint64_t>(array.getBytes().data());
  SmallVector<uint64_t> fields{address, address, 0};
  llvm::append_range(fields, array.getShape());
  llvm::append_range(fields, computeStrides(array.getShape()));
  return fields;
}

static size_t countSlots(Type type) {
  if (!isArrayType(type))
    return 1;
  return isUnranked(type) ? 2 : 3 + 2 * cast<ShapedType>(type).getRank();
}

/// Copies the result in `slots`, and frees what the caller owns of it.
static Expected<Array> takeResult(Type type, const uint64_t *slots,
                                  void (*release)(void *)) {
  Type element = getElementTypeOrSelf(type);
  if (!isArrayType(type))
    return Array::gather(element, {}, {},
                         reinterpret_cast<const char *>(slots));
  size_t rank = isUnranked(type) ? slots[0] : cast<ShapedType>(type).getRank();
  const uint64_t *fields =
      isUnranked(type) ? std::bit_cast<const uint64_t *>(slots[1]) : slots;
  const auto *sizes = reinterpret_cast<const int64_t *>(fields + 3);
  Expected<Array> array =
      Array::gather(element, {sizes, rank}, {sizes + rank, rank},
                    std::bit_cast<char *>(
                        fields[1] + fields[2] * Array::getBytesOf(element)));
  release(std::bit_cast<void *>(fields[0]));
  if (isUnranked(type))
    release(std::bit_cast<void *>(slots[1]));
  return array;
}

Expected<Outcome> LoadedEntry::call(std::vector<Array> arguments) const {
  SmallVector<uint64_t> slots;
  auto descriptors = llvm::map_to_vector(arguments, getDescriptor);
  for (auto [array, descriptor, argument] :
       llvm::zip_equal(arguments, descriptors, type.getInputs())) {
    if (!isArrayType(argument))
      std::memcpy(&slots.emplace_back(), array.getBytes().data(),
                  array.getBytes().size());
    else if (isUnranked(argument))
      slots.append({array.getShape().size(),
                    reinterpret_cast<uint64_t>(descriptor.data())});
    else
      slots.append(descriptor);
  }
  SmallVector<uint64_t> results(
      llvm::sum_of(llvm::map_range(type.getResults(), countSlots)));

  Outcome outcome;
  auto *finish = libraries->get<int()>("tenureFinish");
  auto start = std::chrono::steady_clock::now();
  invoke(slots.data(), results.data());
  outcome.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
          .count();
  outcome.status = finish();
  std::fflush(stdout);

  const uint64_t *next = results.data();
  for (Type result : type.getResults()) {
    Expected<Array> array =
        takeResult(result, next, libraries->get<void(void *)>("free"));
    if (!array)
      return array.takeError();
    outcome.results.push_back(std::move(*array));
    next += countSlots(result);
  }
  outcome.arguments = std::move(arguments);
  return outcome;
}

Expected<Outcome> LoadedEntry::callOnCopy(ArrayRef<Array> arguments) const {
  std::vector<Array> copies;
  for (const Array &array : arguments) {
    Expected<Array> copy = Array::gather(
        array.getElementType(), array.getShape(),
        computeStrides(array.getShape()), array.getBytes().data());
    if (!copy)
      return copy.takeError();
    copies.push_back(std::move(*copy));
  }
  return call(std::move(copies));
}

CapturedOutput::CapturedOutput()
    : original(dup(STDOUT_FILENO)), memory(memfd_create("output", 0)) {
  std::fflush(stdout);
  dup2(memory, STDOUT_FILENO);
}

CapturedOutput::~CapturedOutput() {
  std::fflush(stdout);
  dup2(original, STDOUT_FILENO);
  close(original);
  close(memory);
}

std::string CapturedOutput::getText() const {
  std::fflush(stdout);
  SmallString<0> text;
  lseek(memory, 0, SEEK_SET);
  consumeError(llvm::sys::fs::readNativeFileToEOF(memory, text));
  return text.str().str();
}

} // namespace tenure
