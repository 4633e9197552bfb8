// The data that `tenure run` passes to a function and gets back.

#ifndef TENURE_DRIVER_COMMANDS_ARRAY_H
#define TENURE_DRIVER_COMMANDS_ARRAY_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

namespace tenure {

/// Integers or floats of up to 64 bits, in row-major order. A scalar has rank
/// 0.
class Array {
public:
  static bool supports(mlir::Type element);
  static unsigned getWidth(mlir::Type element);
  static size_t getBytesOf(mlir::Type element);

  /// Zeros. Fails if there is not that much memory.
  static llvm::Expected<Array> create(mlir::Type element,
                                      llvm::ArrayRef<int64_t> shape);

  /// A copy of strided data. `strides` count elements.
  static llvm::Expected<Array> gather(mlir::Type element,
                                      llvm::ArrayRef<int64_t> shape,
                                      llvm::ArrayRef<int64_t> strides,
                                      const char *first);

  mlir::Type getElementType() const { return element; }
  llvm::ArrayRef<int64_t> getShape() const { return shape; }
  int64_t size() const { return mlir::ShapedType::getNumElements(shape); }
  llvm::MutableArrayRef<char> getBytes() const {
    return {data.get(), size() * getBytesOf(element)};
  }

  double getAsDouble(int64_t index) const;

  /// Sets every element to the number that `text` spells.
  llvm::Error fill(llvm::StringRef text);

  /// Floats from -1 to 1, or integers from 0 to 99 that fit; the same for the
  /// same `seed`.
  void fillRandomly(uint64_t seed);

  /// Such as "4x8xf32".
  std::string describe() const;
  void printElement(llvm::raw_ostream &stream, int64_t index) const;
  void print(llvm::raw_ostream &stream) const;

private:
  llvm::APInt getBits(int64_t index) const;
  void setBits(int64_t index, uint64_t bits);

  mlir::Type element;
  llvm::SmallVector<int64_t> shape;
  std::unique_ptr<char, void (*)(void *)> data{nullptr, std::free};
};

/// Reads the contents of a NumPy file. Integers come back signless.
llvm::Expected<Array> parseNpy(llvm::StringRef contents,
                               mlir::MLIRContext *context);
llvm::Expected<std::string> formatNpy(const Array &array);

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_ARRAY_H
