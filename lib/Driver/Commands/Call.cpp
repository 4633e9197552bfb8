#include "Driver/Commands/Call.h"

#include "Driver/Commands/Arguments.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

#include <chrono>

using namespace mlir;
using llvm::Expected;

namespace tenure {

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

} // namespace tenure
