#include "Driver/Commands/Arguments.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using llvm::createStringError;
using llvm::Expected;

namespace tenure {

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
  if (given != wanted && !(given.isIntOrIndex() && wanted.isIntOrIndex() &&
                           Array::getWidth(given) == Array::getWidth(wanted)))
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

} // namespace tenure
