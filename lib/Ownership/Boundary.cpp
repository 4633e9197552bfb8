#include "Ownership/Boundary.h"

#include "Analysis/OpRules.h"
#include "mlir/Dialect/Async/IR/Async.h"

using namespace mlir;

namespace tenure {

static bool isValueOfBuffer(Type type) {
  auto value = dyn_cast<async::ValueType>(type);
  return value && isa<BaseMemRefType>(value.getValueType());
}

bool carriesBuffer(Type type) {
  return isa<BaseMemRefType>(type) || isValueOfBuffer(type);
}

func::FuncOp createWrapper(FunctionOpInterface function) {
  Location loc = function.getLoc();
  auto wrapper = func::FuncOp::create(
      loc, function.getName(), cast<FunctionType>(function.getFunctionType()));
  wrapper->setAttrs(function->getAttrs());
  Block *body = wrapper.addEntryBlock();
  auto builder = OpBuilder::atBlockEnd(body);
  Operation *call =
      isa<async::FuncOp>(function)
          ? async::CallOp::create(builder, loc, cast<async::FuncOp>(function),
                                  body->getArguments())
          : func::CallOp::create(builder, loc, cast<func::FuncOp>(function),
                                 body->getArguments())
                .getOperation();
  func::ReturnOp::create(builder, loc, call->getResults());
  return wrapper;
}

/// A task that only passes on the payload of `value`.
static async::ExecuteOp createRelay(OpBuilder &builder, Value value) {
  return async::ExecuteOp::create(
      builder, value.getLoc(),
      cast<async::ValueType>(value.getType()).getValueType(), ValueRange(),
      value, [](OpBuilder &body, Location loc, ValueRange payload) {
        async::YieldOp::create(body, loc, payload);
      });
}

void isolateReturnedValues(FunctionOpInterface function) {
  for (Block &block : function.getFunctionBody()) {
    if (!isa<func::ReturnOp>(block.back()))
      continue;
    OpBuilder builder(&block.back());
    for (OpOperand &operand : block.back().getOpOperands()) {
      Value value = operand.get();
      if (isValueOfBuffer(value.getType()) &&
          !(value.getDefiningOp<async::ExecuteOp>() && getSoleReader(value) &&
            value.getParentBlock() == &block))
        operand.set(createRelay(builder, value).getBodyResults().front());
    }
  }
}

void isolateReceivedValues(Operation *call) {
  OpBuilder builder(call->getContext());
  builder.setInsertionPointAfter(call);
  for (Value value : call->getResults()) {
    if (!isValueOfBuffer(value.getType()))
      continue;
    OpOperand *use = getSoleReader(value);
    Operation *reader = use ? use->getOwner() : nullptr;
    if (reader && reader->getBlock() == call->getBlock() &&
        isa<async::AwaitOp, async::ExecuteOp>(reader) &&
        reader->getNumOperands() == 1)
      continue;
    async::ExecuteOp relay = createRelay(builder, value);
    value.replaceAllUsesExcept(relay.getBodyResults().front(), relay);
  }
}

} // namespace tenure
