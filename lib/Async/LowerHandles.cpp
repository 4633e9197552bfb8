// The ops that lower the same wherever they are. That includes the coroutines
// that the input brings: they run on MLIR's async ABI.

#include "Async/Lowering.h"
#include "Dialect/Marks.h"

#include "Async/Coroutines.h"
#include "Async/RefCount.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenure {

/// Visits the ops of `module` but not those of the modules in it.
static SmallVector<Operation *> getOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ModuleOp>(op))
      return WalkResult::skip();
    ops.push_back(op);
    return WalkResult::advance();
  });
  return ops;
}

namespace {
class HandleLowering {
public:
  HandleLowering(RuntimeBuilder &builder, Payloads &payloads)
      : builder(builder), payloads(payloads) {}

  void lower(Operation *op) {
    builder.moveTo(op);
    if (int64_t change = getWrittenChange(op))
      return call(op, change > 0 ? "tenure.add_ref" : "tenure.drop_ref",
                  {op->getOperand(0), builder.getI64(std::abs(change))});
    if (isa<ub::PoisonOp>(op) && isCounted(op->getResult(0).getType()))
      return builder.replace(op, builder.getImmediate());
    if (isa_and_present<TenureDialect>(op->getDialect()))
      return lowerHoldOp(op);
    if (op->getName().stripDialect().starts_with("coro."))
      return lowerCoroutineOp(op);
    if (isa_and_present<async::AsyncDialect>(op->getDialect()))
      lowerRuntimeOp(op);
  }

private:
  void call(Operation *op, StringRef callee, ValueRange arguments = {}) {
    builder.replace(op, builder.call(callee, arguments));
  }

  Value toI64(Value index) {
    return arith::IndexCastOp::create(builder, builder.getI64Type(), index);
  }

  void lowerRuntimeOp(Operation *op) {
    Value first = op->getNumOperands() ? op->getOperand(0) : Value();
    TypeSwitch<Operation *>(op)
        .Case([&](async::RuntimeCreateOp create) {
          if (auto type = dyn_cast<async::ValueType>(create.getType()))
            return call(op, "mlirAsyncRuntimeCreateValue",
                        payloads.getSize(type.getValueType()));
          call(op, "mlirAsyncRuntimeCreateToken");
        })
        .Case([&](async::RuntimeCreateGroupOp) {
          call(op, "tenureCreateGroup",
               {toI64(first), builder.getLocationString()});
        })
        .Case([&](async::RuntimeAddToGroupOp add) {
          call(op, "tenureAddToGroup",
               {first, add.getGroup(), builder.getLocationString()});
        })
        .Case([&](async::RuntimeSetAvailableOp) {
          call(op, "mlirAsyncRuntimeEmplaceToken", first);
        })
        .Case([&](async::RuntimeSetErrorOp) {
          call(op, "tenureSetFailure",
               {first, builder.getLocationString(),
                builder.getString("async.runtime.set_error")});
        })
        .Case([&](async::RuntimeIsErrorOp) {
          if (!op->hasAttr(fatalAttrName))
            return call(op, "mlirAsyncRuntimeIsTokenError", first);
          builder.call("tenure.exit_if_failed",
                       {first, builder.getLocationString()});
          builder.replace(op, arith::ConstantIntOp::create(builder, 0, 1));
        })
        .Case([&](async::RuntimeAwaitOp) {
          call(op, "tenure.await", {first, builder.getLocationString()});
        })
        .Case([&](async::RuntimeResumeOp) {
          call(op, "mlirAsyncRuntimeExecute",
               {first, builder.getAddress("tenure.resume")});
        })
        .Case([&](async::RuntimeAwaitAndResumeOp await) {
          call(op, "mlirAsyncRuntimeAwaitTokenAndExecute",
               {first, await.getHandle(), builder.getAddress("tenure.resume")});
        })
        .Case([&](async::RuntimeStoreOp store) {
          payloads.store(first, store.getStorage());
          op->erase();
        })
        .Case([&](async::RuntimeLoadOp load) {
          builder.replace(op, payloads.load(first, load.getType()));
        })
        .Case([&](async::RuntimeNumWorkerThreadsOp) {
          call(op, "mlirAsyncRuntimGetNumWorkerThreads");
        });
  }

  void lowerCoroutineOp(Operation *op) {
    Type token = builder.getType<LLVM::LLVMTokenType>();
    Type pointer = builder.pointer, i32 = builder.getI32Type();
    auto getFalse = [&] { return arith::ConstantIntOp::create(builder, 0, 1); };
    TypeSwitch<Operation *>(op)
        .Case([&](async::CoroIdOp) {
          if (auto function = op->getParentOfType<FunctionOpInterface>())
            setPresplit(function, true);
          else
            builder.fail() << "a coroutine must be a function";
          Value null = builder.getNull();
          builder.replace(op, LLVM::CoroIdOp::create(
                                  builder, token,
                                  LLVM::ConstantOp::create(builder, i32, 0),
                                  null, null, null));
        })
        .Case([&](async::CoroBeginOp begin) {
          Type i64 = builder.getI64Type();
          Value memory = builder.call(
              "tenureAllocateFrame", {LLVM::CoroSizeOp::create(builder, i64),
                                      LLVM::CoroAlignOp::create(builder, i64)});
          builder.replace(op, LLVM::CoroBeginOp::create(builder, pointer,
                                                        begin.getId(), memory));
        })
        .Case([&](async::CoroFreeOp free) {
          Value memory = LLVM::CoroFreeOp::create(
              builder, pointer, free.getId(), free.getHandle());
          call(op, "tenureFreeFrame", memory);
        })
        .Case([&](async::CoroEndOp end) {
          LLVM::CoroEndOp::create(builder, builder.getI1Type(), end.getHandle(),
                                  getFalse(),
                                  LLVM::NoneTokenOp::create(builder));
          op->erase();
        })
        .Case([&](async::CoroSaveOp save) {
          builder.replace(
              op, LLVM::CoroSaveOp::create(builder, token, save.getHandle()));
        })
        .Case([&](async::CoroSuspendOp suspend) {
          // LLVM's result is 0 on resuming and 1 on destroying.
          Value reason = LLVM::CoroSuspendOp::create(
              builder, builder.getI8Type(), suspend.getState(), getFalse());
          cf::SwitchOp::create(
              builder, arith::ExtSIOp::create(builder, i32, reason),
              suspend.getSuspendDest(), ValueRange(), ArrayRef<int32_t>{0, 1},
              BlockRange({suspend.getResumeDest(), suspend.getCleanupDest()}),
              ArrayRef{ValueRange(), ValueRange()});
          op->erase();
        });
  }

  void lowerHoldOp(Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case([&](HoldOp hold) {
          call(op, "tenureCreateHold",
               {hold.getBuffer()
                    ? payloads.getAllocatedPointer(hold.getBuffer())
                    : builder.getNull(),
                builder.getI64(hold.getForeign())});
        })
        .Case([&](GlobalHoldOp) { call(op, "tenureGetGlobalHold"); })
        .Case<KeepOp, WorkOp>([&](auto) { op->erase(); })
        .Case([&](DisownOp disown) {
          call(op, "tenureDisown",
               {disown.getHold(), builder.getI64(disown.getDeep())});
        })
        .Case([&](GiveAwayOp give) {
          call(op, "tenureGiveAway", {give.getHold()});
        })
        .Case([&](SetSlotOp set) {
          call(op, "tenureSetSlot",
               {set.getContainer(), toI64(set.getKey()), set.getHold()});
        })
        .Case([&](GetSlotOp get) {
          call(op, "tenureGetSlot", {get.getContainer(), toI64(get.getKey())});
        })
        .Case([&](AttachOp attach) {
          // The store, which is lowered first, moves this into the value.
          builder.call("tenure.add_ref", {attach.getHold(), builder.getI64(1)});
          builder.replace(op, attach.getBuffer());
        })
        .Case([&](AttachedOp attached) {
          call(op, "tenureGetAttachedHold", attached.getValue());
        });
  }

  RuntimeBuilder &builder;
  Payloads &payloads;
};
} // namespace

static void lowerTypes(Operation *op) {
  auto lower = [](ValueRange values) {
    for (Value value : values)
      value.setType(getLoweredType(value.getType()));
  };
  lower(op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      lower(block.getArguments());
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    function.setType(getLoweredType(function.getFunctionType()));
}

static bool needsLowering(Operation *op) {
  auto changes = [](Type type) { return getLoweredType(type) != type; };
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return changes(function.getFunctionType());
  return isa<async::RuntimeNumWorkerThreadsOp, WorkOp>(op) ||
         llvm::any_of(op->getResultTypes(), changes) ||
         llvm::any_of(op->getOperandTypes(), changes);
}

LogicalResult lowerToRuntime(ModuleOp module) {
  if (llvm::none_of(getOps(module), needsLowering))
    return success();
  RuntimeBuilder builder(module);
  Payloads payloads(module, builder);
  lowerCoroutines(module, builder, payloads);

  HandleLowering lowering(builder, payloads);
  SmallVector<Operation *> attachments;
  for (Operation *op : getOps(module))
    isa<AttachOp>(op) ? attachments.push_back(op) : lowering.lower(op);
  for (Operation *op : attachments)
    lowering.lower(op);

  builder.limitInlining();

  SmallVector<Operation *> ops = getOps(module);
  for (Operation *op : ops)
    lowerTypes(op);
  for (Operation *op : ops) {
    op->removeDiscardableAttr(countedAttrName);
    if (isa<UnrealizedConversionCastOp>(op) &&
        op->getOperandTypes() == op->getResultTypes()) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  }
  return failure(builder.hasFailed());
}

} // namespace tenure
