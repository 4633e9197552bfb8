#include "Ownership/Widening.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "tenure/Dialect/Tenure.h"

using namespace mlir;

namespace tenure {

Value Widener::addResult(Operation *op, Type type) {
  return results[op].emplace_back(standIns.addArgument(type, op->getLoc()));
}

SmallVector<Value, 2> Widener::addLane(const Junction &junction, Type type) {
  SmallVector<Value, 2> receivers;
  for (Block *block : junction.blocks)
    receivers.push_back(block->addArgument(type, block->front().getLoc()));
  if (junction.hasResults)
    receivers.push_back(addResult(junction.op, type));
  return receivers;
}

void Widener::addOperand(const Transfer &transfer, Value value) {
  if (transfer.op->getNumSuccessors() == 0)
    return addOperand(transfer.op, value);
  cast<BranchOpInterface>(transfer.op)
      .getSuccessorOperands(transfer.exit)
      .append(value);
}

void Widener::addOperand(Operation *op, Value value) {
  op->insertOperands(op->getNumOperands(), value);
  if (!op->hasTrait<OpTrait::AttrSizedOperandSegments>())
    return;
  StringRef name =
      OpTrait::AttrSizedOperandSegments<void>::getOperandSegmentSizeAttr();
  SmallVector<int32_t> sizes(
      op->getAttrOfType<DenseI32ArrayAttr>(name).asArrayRef());
  ++sizes.back();
  op->setAttr(name, DenseI32ArrayAttr::get(op->getContext(), sizes));
}

/// MLIR cannot parse a cf.switch whose default gets one of several results of
/// an op, so such a default goes through a block of its own.
static void keepDefaultsParsable(Operation *op) {
  for (Operation *user : llvm::to_vector(op->getUsers())) {
    auto branch = dyn_cast<cf::SwitchOp>(user);
    if (branch && llvm::any_of(branch.getDefaultOperands(), [&](Value value) {
          return value.getDefiningOp() == op;
        }))
      splitEdge(branch, 0);
  }
}

void Widener::finish() {
  for (auto &[op, added] : results) {
    SmallVector<Type> types(op->getResultTypes());
    llvm::append_range(types, ValueRange(added).getTypes());
    Operation *wider = Operation::create(
        op->getLoc(), op->getName(), types, op->getOperands(),
        op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
        op->getSuccessors(), op->getNumRegions());
    OpBuilder(op).insert(wider);
    for (auto [to, from] : llvm::zip(wider->getRegions(), op->getRegions()))
      to.takeBody(from);
    op->replaceAllUsesWith(wider->getResults().drop_back(added.size()));
    for (auto [standIn, result] :
         llvm::zip(added, wider->getResults().take_back(added.size())))
      standIn.replaceAllUsesWith(result);
    op->erase();
    keepDefaultsParsable(wider);
  }
  results.clear();
}

static SmallVector<Type> getExtraResults(const Convention &convention,
                                         MLIRContext *context) {
  SmallVector<Type> types(convention.heldResults.size(),
                          HoldType::get(context));
  types.resize(convention.getNumResults(), IntegerType::get(context, 1));
  return types;
}

void widenSignatures(const Callee &callee, const Convention &convention) {
  if (convention.isPlain())
    return;
  for (Function *function : callee.functions) {
    FunctionOpInterface op = function->op;
    for (size_t count = convention.heldParameters.size(); count != 0; --count)
      (void)op.insertArgument(op.getNumArguments(),
                              HoldType::get(op.getContext()), {}, op.getLoc());
    for (Type type : getExtraResults(convention, op.getContext()))
      (void)op.insertResult(op.getNumResults(), type, {});
  }
}

void widenFunctionValues(Operation *module, const Program &program,
                         const Sharing &sharing) {
  DenseMap<Type, const Convention *> conventions;
  for (const Callee &callee : program.callees)
    if (callee.indirectType && !sharing.getConvention(callee).isPlain())
      conventions[callee.indirectType] = &sharing.getConvention(callee);
  if (conventions.empty())
    return;

  MLIRContext *context = module->getContext();
  std::function<Type(Type)> widen = [&](Type type) -> Type {
    auto function = dyn_cast<FunctionType>(type);
    if (!function)
      return type;
    auto inputs = llvm::map_to_vector(function.getInputs(), widen);
    auto results = llvm::map_to_vector(function.getResults(), widen);
    if (const Convention *convention = conventions.lookup(type)) {
      inputs.append(convention->heldParameters.size(), HoldType::get(context));
      results.append(getExtraResults(*convention, context));
    }
    return FunctionType::get(context, inputs, results);
  };
  module->walk([&](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(widen(argument.getType()));
    for (Operation &op : *block)
      for (Value result : op.getResults())
        result.setType(widen(result.getType()));
  });
  for (const Function &function : program.functions) {
    FunctionOpInterface op = function.op;
    if (!function.isExported)
      op.setType(
          op.cloneTypeWith(llvm::map_to_vector(op.getArgumentTypes(), widen),
                           llvm::map_to_vector(op.getResultTypes(), widen)));
  }
}

} // namespace tenure
