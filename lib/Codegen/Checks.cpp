#include "Codegen/Checks.h"

#include "Analysis/AddressRange.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace tenure {

/// Each symbol comes before those that it uses. `_exit` skips the destructors,
/// which would wait for the very worker that is failing.
static constexpr StringLiteral definitions = R"mlir(
llvm.func internal @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr
    attributes {always_inline} {
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %failed = llvm.icmp "eq" %memory, %null : !llvm.ptr
  llvm.cond_br %failed, ^fail, ^done
^fail:
  %format = llvm.mlir.addressof @tenure.out_of_memory : !llvm.ptr
  llvm.call @tenure.fail(%format, %size) : (!llvm.ptr, i64) -> ()
  llvm.unreachable
^done:
  llvm.return %memory : !llvm.ptr
}
llvm.func internal @_mlir_memref_to_llvm_free(%memory: !llvm.ptr)
    attributes {always_inline} {
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func internal @tenure.check(%holds: i1, %message: !llvm.ptr)
    attributes {always_inline} {
  llvm.cond_br %holds, ^done, ^fail
^fail:
  %format = llvm.mlir.addressof @tenure.line : !llvm.ptr
  %argument = llvm.ptrtoint %message : !llvm.ptr to i64
  llvm.call @tenure.fail(%format, %argument) : (!llvm.ptr, i64) -> ()
  llvm.unreachable
^done:
  llvm.return
}
llvm.func internal @tenure.fail(%format: !llvm.ptr, %argument: i64)
    attributes {no_inline, passthrough = ["cold", "noreturn"]} {
  %all = llvm.mlir.zero : !llvm.ptr
  %one = llvm.mlir.constant(1 : i32) : i32
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %0 = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  %1 = llvm.call @dprintf(%stderr, %format, %argument)
      vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, i64) -> i32
  llvm.call @_exit(%one) : (i32) -> ()
  llvm.unreachable
}
llvm.mlir.global private constant @tenure.out_of_memory(
    "error: out of memory: cannot allocate %lu bytes\n\00")
llvm.mlir.global private constant @tenure.line("%s\n\00")
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
llvm.func @_exit(i32)
)mlir";

namespace {
class CheckEmitter {
public:
  explicit CheckEmitter(ModuleOp module) : symbols(module) {}

  /// Before `op`, ends the program unless `condition` holds.
  void emit(Operation *op, Value condition, const Twine &message);

private:
  SymbolTable symbols;
  LLVM::LLVMFuncOp check;
  llvm::StringMap<LLVM::GlobalOp> messages;
};
} // namespace

void CheckEmitter::emit(Operation *op, Value condition, const Twine &message) {
  Location loc = op->getLoc();
  OpBuilder builder(op->getContext());
  if (!check) {
    check = LLVM::LLVMFuncOp::create(
        builder, loc, "tenure.check",
        LLVM::LLVMFunctionType::get(
            builder.getType<LLVM::LLVMVoidType>(),
            {builder.getI1Type(), builder.getType<LLVM::LLVMPointerType>()}));
    symbols.insert(check);
  }

  std::string text;
  llvm::raw_string_ostream stream(text);
  if (auto place = loc->findInstanceOf<FileLineColLoc>())
    stream << place.getFilename().getValue() << ':' << place.getLine() << ':'
           << place.getColumn() << ": ";
  stream << "error: " << message << '\0';
  LLVM::GlobalOp &global = messages[text];
  if (!global) {
    global = LLVM::GlobalOp::create(
        builder, loc,
        LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
        /*isConstant=*/true, LLVM::Linkage::Private,
        ("tenure.message." + Twine(messages.size())).str(),
        builder.getStringAttr(text));
    symbols.insert(global);
  }

  builder.setInsertionPoint(op);
  Value address = LLVM::AddressOfOp::create(builder, loc, global);
  LLVM::CallOp::create(builder, loc, check, ValueRange{condition, address});
}

/// At least the size of `type` in memory.
static uint64_t boundElementBytes(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return 8 * (3 + 2 * memref.getRank());
  if (auto vector = dyn_cast<VectorType>(type))
    return llvm::PowerOf2Ceil(vector.getNumElements()) *
           boundElementBytes(vector.getElementType());
  return getElementBytes(type).value_or(16);
}

/// Whether the bytes of `alloc` fit 63 bits, which leaves room for alignment.
/// Null if they are sure to.
static Value emitSizeFits(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  uint64_t staticBytes = boundElementBytes(type.getElementType());
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size))
      staticBytes = llvm::SaturatingMultiply<uint64_t>(staticBytes, size);
  if (type.hasStaticShape() && staticBytes <= INT64_MAX)
    return nullptr;

  ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  Value bytes = arith::ConstantIndexOp::create(builder, staticBytes);
  Value overflow = zero;
  for (Value size : alloc.getDynamicSizes()) {
    auto product = arith::MulUIExtendedOp::create(builder, bytes, size);
    bytes = product.getLow();
    overflow = builder.createOrFold<arith::OrIOp>(overflow, product.getHigh());
  }
  return arith::AndIOp::create(
      builder,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, overflow, zero),
      arith::CmpIOp::create(builder, arith::CmpIPredicate::sge, bytes, zero));
}

void insertChecks(ModuleOp module) {
  CheckEmitter checks(module);
  module.walk([&](Operation *op) {
    if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
      checks.emit(op, assertion.getArg(), assertion.getMsg());
      op->erase();
    } else if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      if (Value fits = emitSizeFits(alloc))
        checks.emit(op, fits,
                    "the size of this buffer is negative or too large");
    }
  });
}

void defineChecks(ModuleOp module) {
  OwningOpRef<ModuleOp> library =
      parseSourceString<ModuleOp>(definitions, module.getContext(), "<tenure>");
  SymbolTable symbols(module);
  DenseSet<StringAttr> needed;
  for (Operation &op : llvm::make_early_inc_range(*library->getBody())) {
    StringAttr name = SymbolTable::getSymbolName(&op);
    Operation *existing = symbols.lookup(name);
    bool isDeclaration = cast<SymbolOpInterface>(op).isDeclaration() &&
                         isa<LLVM::LLVMFuncOp>(op);
    if (existing ? isDeclaration : !needed.contains(name))
      continue;
    if (existing)
      symbols.erase(existing);
    op.walk([&](Operation *inner) {
      inner->getAttrDictionary().walk(
          [&](FlatSymbolRefAttr used) { needed.insert(used.getAttr()); });
    });
    op.remove();
    symbols.insert(&op);
  }
}

} // namespace tenure
