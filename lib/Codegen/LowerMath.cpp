#include "tenure/Codegen/Passes.h"

#include "Codegen/InlineMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace tenure {
#define GEN_PASS_DEF_LOWERMATHPASS
#include "tenure/Codegen/Passes.h.inc"

/// The name of the function on doubles in libm, and in libmvec since glibc
/// 2.35, that computes `op`. Empty for other ops.
static StringRef getLibmName(Operation *op) {
  if (isa<math::PowFOp>(op))
    return "pow";
  if (isa<math::AcosOp, math::AcoshOp, math::AsinOp, math::AsinhOp,
          math::AtanOp, math::Atan2Op, math::AtanhOp, math::CbrtOp, math::CosOp,
          math::CoshOp, math::ErfOp, math::ErfcOp, math::ExpOp, math::Exp2Op,
          math::ExpM1Op, math::LogOp, math::Log10Op, math::Log1pOp,
          math::Log2Op, math::SinOp, math::SinhOp, math::TanOp, math::TanhOp>(
          op))
    return op->getName().stripDialect();
  return "";
}

/// `type` with its elements, or itself, replaced by `element`.
static Type withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// The type whose library function serves `op`; null if none does.
static FloatType getWorkingType(Operation *op) {
  Type type = op->getResult(0).getType();
  auto vector = dyn_cast<VectorType>(type);
  auto element = dyn_cast<FloatType>(vector ? vector.getElementType() : type);
  if (!element || element.getWidth() > 64 || (vector && vector.isScalable()))
    return nullptr;
  return element.isF64() ? element : Float32Type::get(op->getContext());
}

static std::string getScalarName(Operation *op) {
  return (getLibmName(op) + (getWorkingType(op).isF32() ? "f" : "")).str();
}

/// A constant power takes a few multiplications, and stays a vector.
static void expandConstantPower(math::FPowIOp op) {
  APInt exponent;
  if (!matchPattern(op.getRhs(), m_ConstantInt(&exponent)))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value one =
      arith::ConstantOp::create(builder, builder.getOneAttr(op.getType()));
  Value result, square = op.getLhs();
  for (APInt bits = exponent.abs(); !bits.isZero();) {
    if (bits[0])
      result = result ? arith::MulFOp::create(builder, result, square) : square;
    bits.lshrInPlace(1);
    if (!bits.isZero())
      square = arith::MulFOp::create(builder, square, square);
  }
  if (exponent.isNegative())
    result = arith::DivFOp::create(builder, one, result);
  op.replaceAllUsesWith(result ? result : one);
  op.erase();
}

/// max(x, +0) takes a comparison and a mask; LLVM's general form takes more.
static void simplifyRectifier(arith::MaximumFOp op) {
  if (!matchPattern(op.getRhs(), m_PosZeroFloat()))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value isLow = arith::CmpFOp::create(builder, arith::CmpFPredicate::OLE,
                                      op.getLhs(), op.getRhs());
  op->replaceAllUsesWith(
      arith::SelectOp::create(builder, isLow, op.getRhs(), op.getLhs()));
  op.erase();
}

static void splitSincos(math::SincosOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value sine = math::SinOp::create(builder, op.getOperand());
  Value cosine = math::CosOp::create(builder, op.getOperand());
  op->replaceAllUsesWith(ValueRange{sine, cosine});
  op.erase();
}

namespace {
/// Emits calls to the math libraries.
class Library {
public:
  Library(ModuleOp module, unsigned vectorBits)
      : symbols(module), vectorBits(vectorBits) {}

  /// From now on, scalars go to libmvec's `name` too, which rounds differently
  /// from libm's.
  void noteVectorUse(StringRef name) {
    if (vectorBits)
      vectorised.insert(name);
  }

  Value emit(ImplicitLocOpBuilder &builder, StringRef name,
             ArrayRef<Value> operands);

private:
  Value call(ImplicitLocOpBuilder &builder, StringRef name,
             ArrayRef<Value> operands);
  /// Computes lanes of the 1-D `operands` from `start` on, as many as one call
  /// takes, into `result`. Returns the next lane.
  int64_t emitLanes(ImplicitLocOpBuilder &builder, StringRef name,
                    ArrayRef<Value> operands, int64_t start, Value &result);

  SymbolTable symbols;
  unsigned vectorBits;
  llvm::StringSet<> vectorised;
};
} // namespace

Value Library::call(ImplicitLocOpBuilder &builder, StringRef name,
                    ArrayRef<Value> operands) {
  auto type = builder.getFunctionType(ValueRange(operands).getTypes(),
                                      operands.front().getType());
  auto function = symbols.lookup<func::FuncOp>(name);
  // The program's own function of that name is not libm's.
  if (function && !function.isExternal()) {
    (void)symbols.renameToUnique(function, {});
    function = nullptr;
  }
  if (!function) {
    function = func::FuncOp::create(builder.getLoc(), name, type);
    function.setPrivate();
    function->setAttr("llvm.readnone", builder.getUnitAttr());
    function->setAttr("no_unwind", builder.getUnitAttr());
    function->setAttr("will_return", builder.getUnitAttr());
    symbols.insert(function);
  }
  return func::CallOp::create(builder, function, operands).getResult(0);
}

int64_t Library::emitLanes(ImplicitLocOpBuilder &builder, StringRef name,
                           ArrayRef<Value> operands, int64_t start,
                           Value &result) {
  SmallVector<Value> parts;
  if (!vectorBits) {
    for (Value operand : operands)
      parts.push_back(vector::ExtractOp::create(builder, operand, start));
    result = vector::InsertOp::create(builder, call(builder, name, parts),
                                      result, start);
    return start + 1;
  }

  auto type = cast<VectorType>(result.getType());
  int64_t lanes = vectorBits / type.getElementTypeBitWidth();
  int64_t used = std::min(lanes, type.getNumElements() - start);
  // Spare lanes repeat a real one, so that they take no slow path of their own.
  SmallVector<int64_t> mask(lanes, start);
  std::iota(mask.begin(), mask.begin() + used, start);
  for (Value operand : operands)
    parts.push_back(vector::ShuffleOp::create(builder, operand, operand, mask));
  char isa = vectorBits == 512 ? 'e' : vectorBits == 256 ? 'd' : 'b';
  Value part = call(builder,
                    ("_ZGV" + Twine(isa) + "N" + Twine(lanes) +
                     std::string(operands.size(), 'v') + "_" + name)
                        .str(),
                    parts);
  part = vector::ShuffleOp::create(builder, part, part,
                                   llvm::to_vector(llvm::seq(used)));
  result = vector::InsertStridedSliceOp::create(
      builder, part, result, ArrayRef<int64_t>{start}, ArrayRef<int64_t>{1});
  return start + used;
}

Value Library::emit(ImplicitLocOpBuilder &builder, StringRef name,
                    ArrayRef<Value> operands) {
  Type type = operands.front().getType();
  auto shape = dyn_cast<VectorType>(type);
  if (!shape && !vectorised.contains(name))
    return call(builder, name, operands);

  auto flat = VectorType::get(shape ? shape.getNumElements() : 1,
                              getElementTypeOrSelf(type));
  SmallVector<Value> rows;
  for (Value operand : operands)
    rows.push_back(
        shape ? builder.createOrFold<vector::ShapeCastOp>(flat, operand)
              : vector::BroadcastOp::create(builder, flat, operand));
  Value result = rows.front();
  for (int64_t lane = 0; lane < flat.getNumElements();)
    lane = emitLanes(builder, name, rows, lane, result);
  if (shape)
    return builder.createOrFold<vector::ShapeCastOp>(shape, result);
  return vector::ExtractOp::create(builder, result, 0);
}

namespace {
struct LowerMathPass : impl::LowerMathPassBase<LowerMathPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    module.walk(expandConstantPower);
    module.walk(simplifyRectifier);
    module.walk(splitSincos);

    Library library(module, libmvecBits);
    SmallVector<Operation *> ops;
    module.walk([&](Operation *op) {
      if (getLibmName(op).empty() || !getWorkingType(op))
        return;
      ops.push_back(op);
      if (isa<VectorType>(op->getResult(0).getType()))
        library.noteVectorUse(getScalarName(op));
    });
    for (Operation *op : ops)
      lower(op, library);
  }

  void lower(Operation *op, Library &library) {
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    FloatType element = getWorkingType(op);
    Type type = op->getResult(0).getType();
    Type wide = withElement(type, element);
    SmallVector<Value> operands = op->getOperands();
    if (wide != type)
      for (Value &operand : operands)
        operand = arith::ExtFOp::create(builder, wide, operand);

    Value result;
    if (fma && element.isF32())
      result = emitInlineMath(builder, getLibmName(op), operands.front());
    if (!result)
      result = library.emit(builder, getScalarName(op), operands);

    if (wide != type)
      result = arith::TruncFOp::create(builder, type, result);
    op->getResult(0).replaceAllUsesWith(result);
    op->erase();
  }
};
} // namespace
} // namespace tenure
