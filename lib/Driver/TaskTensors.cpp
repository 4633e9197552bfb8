#include "Driver/TaskTensors.h"

#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tenure {

/// `type` itself if it is no ranked tensor.
static Type getBufferType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? MemRefType::get(tensor.getShape(), tensor.getElementType())
                : type;
}

static Value toBuffer(OpBuilder &builder, Location loc, Value tensor) {
  return bufferization::ToBufferOp::create(builder, loc,
                                           getBufferType(tensor.getType()),
                                           tensor, /*read_only=*/true);
}

/// A buffer that nothing writes to from here on.
static Value snapshot(OpBuilder &builder, Location loc, Value tensor) {
  if (!tensor.getDefiningOp<arith::ConstantOp>())
    tensor = bufferization::AllocTensorOp::create(
        builder, loc, cast<RankedTensorType>(tensor.getType()), ValueRange(),
        tensor);
  return toBuffer(builder, loc, tensor);
}

static void passAsBuffers(Operation *op,
                          Value (*convert)(OpBuilder &, Location, Value)) {
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands())
    if (isa<RankedTensorType>(operand.get().getType()))
      operand.set(convert(builder, op->getLoc(), operand.get()));
}

static void receiveAsBuffers(ValueRange values) {
  for (Value value : values) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (!type)
      continue;
    OpBuilder builder(value.getContext());
    builder.setInsertionPointAfterValue(value);
    value.setType(getBufferType(type));
    auto tensor = bufferization::ToTensorOp::create(
        builder, value.getLoc(), type, value, /*restrict=*/true);
    value.replaceAllUsesExcept(tensor, tensor);
  }
}

static void captureAsBuffers(async::ExecuteOp task) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(task.getBodyRegion(), captured);
  OpBuilder outside(task), inside = OpBuilder::atBlockBegin(task.getBody());
  for (Value value : captured) {
    if (!isa<RankedTensorType>(value.getType()))
      continue;
    Operation *definition = value.getDefiningOp();
    Operation *local =
        isa_and_present<arith::ConstantOp, tensor::EmptyOp>(definition)
            ? inside.clone(*definition)
            : bufferization::ToTensorOp::create(
                  inside, task.getLoc(), value.getType(),
                  snapshot(outside, task.getLoc(), value), /*restrict=*/true,
                  /*writable=*/true);
    replaceAllUsesInRegionWith(value, local->getResult(0),
                               task.getBodyRegion());
  }
}

void bufferizeTaskBoundaries(ModuleOp module) {
  if (!module.getContext()->getLoadedDialect<async::AsyncDialect>())
    return;
  module.walk([](Operation *op) {
    if (auto task = dyn_cast<async::ExecuteOp>(op)) {
      captureAsBuffers(task);
      receiveAsBuffers(task.getBody()->getArguments());
    } else if (auto function = dyn_cast<async::FuncOp>(op)) {
      function.setType(function.cloneTypeWith(
          llvm::map_to_vector(function.getArgumentTypes(), getBufferType),
          function.getResultTypes()));
      if (!function.isExternal())
        receiveAsBuffers(function.getArguments());
    } else if (isa<async::CallOp, async::RuntimeStoreOp>(op)) {
      passAsBuffers(op, snapshot);
    } else if (isa<async::YieldOp, async::ReturnOp>(op)) {
      passAsBuffers(op, toBuffer);
    } else if (isa<async::AwaitOp, async::RuntimeLoadOp>(op)) {
      receiveAsBuffers(op->getResults());
    }
  });

  AttrTypeReplacer replacer;
  replacer.addReplacement([](async::ValueType type) -> Type {
    return async::ValueType::get(getBufferType(type.getValueType()));
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

} // namespace tenure
