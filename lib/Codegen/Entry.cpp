#include "Codegen/Entry.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace llvm;

namespace tenure {

static Function *startFunction(Module &module, StringRef name,
                               FunctionType *type, IRBuilder<> &builder) {
  Function *function =
      Function::Create(type, GlobalValue::ExternalLinkage, name, module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

static bool usesRuntime(const Module &module) {
  return any_of(module, [](const Function &function) {
    return function.isDeclaration() &&
           (function.getName().starts_with("tenure") ||
            function.getName().starts_with("mlirAsyncRuntim"));
  });
}

void addMain(Module &module, StringRef entry) {
  Function *callee = module.getFunction(entry);
  if (GlobalValue *own = module.getNamedValue("main"))
    own->setName("tenure.main");

  IRBuilder<> builder(module.getContext());
  auto *type = FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/false);
  startFunction(module, "main", type, builder);
  Value *status = builder.CreateCall(callee);
  if (status->getType()->isVoidTy())
    status = builder.getInt32(0);
  if (usesRuntime(module)) {
    Value *failure =
        builder.CreateCall(module.getOrInsertFunction("tenureFinish", type));
    status =
        builder.CreateSelect(builder.CreateIsNull(status), failure, status);
  }
  builder.CreateRet(status);
}

/// Stores the scalars in `value` to consecutive slots from `next` on.
static void storeScalars(IRBuilder<> &builder, Value *value, Value *slots,
                         unsigned &next) {
  Type *type = value->getType();
  if (!type->isAggregateType()) {
    builder.CreateStore(
        value, builder.CreateConstGEP1_32(builder.getInt64Ty(), slots, next++));
    return;
  }
  unsigned count = type->isStructTy() ? type->getStructNumElements()
                                      : type->getArrayNumElements();
  for (unsigned index = 0; index < count; ++index)
    storeScalars(builder, builder.CreateExtractValue(value, index), slots,
                 next);
}

void addInvoker(Module &module, StringRef entry) {
  Function *callee = module.getFunction(entry);
  IRBuilder<> builder(module.getContext());
  Function *invoker =
      startFunction(module, invokerName,
                    FunctionType::get(builder.getVoidTy(),
                                      {builder.getPtrTy(), builder.getPtrTy()},
                                      /*isVarArg=*/false),
                    builder);
  SmallVector<Value *> arguments;
  for (const Argument &argument : callee->args())
    arguments.push_back(builder.CreateLoad(
        argument.getType(),
        builder.CreateConstGEP1_32(builder.getInt64Ty(), invoker->getArg(0),
                                   argument.getArgNo())));
  CallInst *call = builder.CreateCall(callee, arguments);
  call->setIsNoInline();
  unsigned next = 0;
  if (!call->getType()->isVoidTy())
    storeScalars(builder, call, invoker->getArg(1), next);
  builder.CreateRetVoid();
}

static auto sortByPriority(iterator_range<orc::CtorDtorIterator> list) {
  std::multimap<unsigned, Function *> functions;
  for (const orc::CtorDtorIterator::Element &element : list)
    functions.emplace(element.Priority, element.Func);
  return to_vector(make_second_range(functions));
}

void addInitialiser(Module &module) {
  IRBuilder<> builder(module.getContext());
  startFunction(module, initialiserName,
                FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                builder);
  for (Function *constructor : sortByPriority(orc::getConstructors(module)))
    builder.CreateCall(constructor);
  Type *pointer = builder.getPtrTy();
  Value *null = Constant::getNullValue(pointer);
  for (Function *destructor : sortByPriority(orc::getDestructors(module)))
    builder.CreateCall(module.getOrInsertFunction("__cxa_atexit",
                                                  builder.getInt32Ty(), pointer,
                                                  pointer, pointer),
                       {destructor, null, null});
  builder.CreateRetVoid();
  for (StringRef name : {"llvm.global_ctors", "llvm.global_dtors"})
    if (GlobalVariable *list = module.getNamedGlobal(name))
      list->eraseFromParent();
}

} // namespace tenure
