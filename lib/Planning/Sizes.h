// Sizes of buffers: known, estimated, and computed at run time.

#ifndef TENURE_PLANNING_SIZES_H
#define TENURE_PLANNING_SIZES_H

#include "Analysis/AddressRange.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tenure {

/// Of arenas, and of each buffer in one.
constexpr uint64_t arenaAlignment = 64;

/// The bytes of a buffer of this `shape`; none if that is dynamic, or beyond
/// what a machine can address.
std::optional<uint64_t> getStaticBytes(mlir::Type element,
                                       llvm::ArrayRef<int64_t> shape);
inline std::optional<uint64_t> getStaticBytes(mlir::MemRefType type) {
  return getStaticBytes(type.getElementType(), type.getShape());
}

/// The most bytes that `alloc` can take, if constants bound its dynamic sizes.
std::optional<uint64_t> getByteBound(mlir::memref::AllocOp alloc);

/// The bytes of a buffer of `type` in an arena: exact for a static shape, and
/// otherwise a guess that counts a dynamic size as large. Never zero.
uint64_t estimateBytes(mlir::Type type);

/// Whether two indices are equal for certain.
bool areEqual(mlir::Value first, mlir::Value second);

/// Whether `size` is for certain that of `buffer` in dimension `dim`.
bool isSizeOf(mlir::Value size, mlir::Value buffer, unsigned dim);

/// Whether `buffer` has for certain the type and the sizes of `alloc`.
bool hasShapeOf(mlir::Value buffer, mlir::memref::AllocOp alloc);

/// Emits arithmetic on byte counts. It saturates at a count that no allocation
/// can satisfy, so an overflow shows as a failed allocation.
class ByteArithmetic {
public:
  ByteArithmetic(mlir::OpBuilder &builder, mlir::Location location)
      : builder(builder), location(location) {}

  mlir::Value constant(uint64_t bytes);
  /// A multiple of `arenaAlignment`. The sizes of `alloc` must be defined here.
  mlir::Value sizeOf(mlir::memref::AllocOp alloc);
  mlir::Value add(mlir::Value first, mlir::Value second);
  mlir::Value max(mlir::Value first, mlir::Value second);

private:
  mlir::Value multiply(mlir::Value first, mlir::Value second);
  template <typename Op>
  mlir::Value emit(mlir::Value first, mlir::Value second);

  mlir::OpBuilder &builder;
  mlir::Location location;
  llvm::DenseMap<uint64_t, mlir::Value> constants;
  llvm::DenseMap<std::tuple<mlir::TypeID, mlir::Value, mlir::Value>,
                 mlir::Value>
      emitted;
};

} // namespace tenure

#endif // TENURE_PLANNING_SIZES_H
