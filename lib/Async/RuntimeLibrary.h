// The functions that lowered code calls: the runtime's, and small wrappers that
// handle the common cases without it. Each is added to the module on first use.

#ifndef TENURE_ASYNC_RUNTIMELIBRARY_H
#define TENURE_ASYNC_RUNTIMELIBRARY_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/SymbolTable.h"

namespace tenure {

/// The type with pointers in the place of handles, holds and coroutine handles.
mlir::Type getLoweredType(mlir::Type type);

/// A builder that can call the library.
class RuntimeBuilder : public mlir::ImplicitLocOpBuilder {
public:
  explicit RuntimeBuilder(mlir::ModuleOp module);

  /// Builds before `op`, with its location.
  void moveTo(mlir::Operation *op) {
    setInsertionPoint(op);
    setLoc(op->getLoc());
  }

  /// Returns the result, if there is one. Handles may stand for pointers.
  mlir::Value call(llvm::StringRef name, mlir::ValueRange arguments = {});
  mlir::Value getAddress(llvm::StringRef name);

  mlir::Value getI64(int64_t value);
  mlir::Value getNull();
  /// A handle that is ready and needs no count.
  mlir::Value getImmediate();
  /// The address `bytes` after `base`.
  mlir::Value getOffset(mlir::Value base, int32_t bytes);
  /// Room for `count` pointers on the stack.
  mlir::Value createSlots(int64_t count = 1);
  /// The address of a constant C string.
  mlir::Value getString(llvm::StringRef text);
  /// That of the current location, as "file:line:column".
  mlir::Value getLocationString();
  std::string describeLocation();

  /// An unrealized cast, unless `value` has `type` or will have once lowered.
  mlir::Value convert(mlir::Value value, mlir::Type type);

  /// Replaces `op` and its result, if any. The result keeps its type, so ops
  /// that have yet to be lowered still see it.
  void replace(mlir::Operation *op, mlir::Value result = {});

  /// Keeps LLVM from inlining the wrappers and coroutines where that would cost
  /// much compile time for little: in `rare` functions, and in those that call
  /// them very often, since LLVM's time is far from linear in a function's
  /// size.
  void limitInlining();

  llvm::DenseSet<mlir::StringAttr> coroutines, rare;

  /// Marks the lowering as failed.
  mlir::InFlightDiagnostic fail();
  bool hasFailed() const { return anyFailed; }

  mlir::SymbolTable symbols;
  const mlir::LLVM::LLVMPointerType pointer;

private:
  mlir::Operation *import(mlir::StringAttr name);

  mlir::OwningOpRef<mlir::ModuleOp> library;
  llvm::DenseMap<mlir::StringAttr, mlir::Operation *> imported;
  llvm::StringMap<mlir::LLVM::GlobalOp> strings;
  bool anyFailed = false;
};

/// Hides `function` from the linker.
void makeInternal(mlir::Operation *function);

} // namespace tenure

#endif // TENURE_ASYNC_RUNTIMELIBRARY_H
