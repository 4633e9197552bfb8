// How async values store what they hold.

#ifndef TENURE_ASYNC_PAYLOADS_H
#define TENURE_ASYNC_PAYLOADS_H

#include "Async/RuntimeLibrary.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace tenure {

/// Handles may have their own types or be pointers. A type with no form in LLVM
/// fails the builder.
class Payloads {
public:
  Payloads(mlir::ModuleOp module, RuntimeBuilder &builder);

  /// The bytes that a value needs for a payload of `type`.
  mlir::Value getSize(mlir::Type type);
  /// Moves a counted payload's reference into `value`.
  void store(mlir::Value payload, mlir::Value value);
  mlir::Value load(mlir::Value value, mlir::Type type);
  /// A new ready value, which may be an immediate handle.
  mlir::Value createReady(mlir::Value payload);

  /// What must be passed to free() to release `buffer`.
  mlir::Value getAllocatedPointer(mlir::Value buffer);

  /// An unranked memref points to a descriptor on the stack of whoever made it.
  /// These move the descriptor to `storage`, of TenureDescriptorWords words,
  /// and make an unranked memref of `type` from there.
  void storeUnranked(mlir::Value buffer, mlir::Value storage);
  mlir::Value viewUnranked(mlir::Value storage, mlir::Type type);

private:
  mlir::Type getStoredType(mlir::Type type);
  /// Whether values that hold `type` keep it as an i64, or in their handle.
  bool isBoxed(mlir::Type type) const;
  mlir::Value toWord(mlir::Value payload);

  RuntimeBuilder &builder;
  mlir::LLVMTypeConverter converter;
  /// Payloads of values that other code may read, and expects in memory.
  llvm::DenseSet<mlir::Type> exposed;
};

} // namespace tenure

#endif // TENURE_ASYNC_PAYLOADS_H
