#include "Analysis/Addresses.h"

#include "Analysis/Completion.h"
#include "Analysis/Effects.h"
#include "Analysis/Roots.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "tenure/Dialect/Tenure.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenure {

/// An address with more derived values than this counts as escaping.
static constexpr unsigned maxDerivedValues = 4096;

/// Whether a value of `type` may refer to a buffer without being a memref.
static bool isOpaque(Type type) {
  return !isPlainData(type) && !isAsyncHandle(type) &&
         !isa<BaseMemRefType, HoldType>(type);
}

static Value getTagOfStart(Operation *op) {
  return TypeSwitch<Operation *, Value>(op)
      .Case<memref::DmaStartOp, affine::AffineDmaStartOp>(
          [](auto start) { return start.getTagMemRef(); })
      .Default(Value());
}

bool exposesBuffers(Operation *op) {
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(op) || getTagOfStart(op))
    return true;
  return !isa<memref::LoadOp, affine::AffineLoadOp>(op) &&
         llvm::any_of(op->getResultTypes(), isOpaque);
}

/// Whether `result` may still hold the address that its op got in `operand`.
static bool keepsAddress(Value result, Value operand) {
  Operation *op = result.getDefiningOp();
  Type type = result.getType();
  if (!isPlainData(type))
    return true;
  if (!type.isIntOrIndex() || type.isInteger(1) ||
      isa<TensorType>(operand.getType()) ||
      isa<arith::RemUIOp, arith::RemSIOp>(op))
    return false;
  APInt mask;
  if (isa<arith::AndIOp>(op) &&
      matchPattern(op->getOperand(1), m_ConstantInt(&mask)))
    return !mask.isIntN(32);
  if (op->getNumRegions() != 0)
    return type == operand.getType();
  return isAsyncHandle(operand.getType()) || isMemoryEffectFree(op);
}

/// Where `use` is stored, if it is the value of a store.
static Value getStoreTarget(OpOperand &use) {
  bool isStore = isa<memref::StoreOp, affine::AffineStoreOp, LLVM::StoreOp>(
      use.getOwner());
  return isStore && use.getOperandNumber() == 0 ? use.getOwner()->getOperand(1)
                                                : Value();
}

const AddressAnalysis::Ops &AddressAnalysis::getExits(Region *region) {
  auto [entry, isNew] = exits.try_emplace(region);
  if (isNew)
    for (Block &block : *region)
      if (block.getNumSuccessors() == 0)
        entry->second.push_back(&block.back());
  return entry->second;
}

const AddressAnalysis::Ops &AddressAnalysis::getWaits(Value tag) {
  if (waits.empty())
    for (const FlowGraph::Node &node : graph.getNodes())
      for (Operation *op : graph.getOps(node))
        if (isa<memref::DmaWaitOp, affine::AffineDmaWaitOp>(op))
          waits[getRoot(op->getOperand(0))].push_back(op);
  return waits[getRoot(tag)];
}

class AddressTracer {
public:
  AddressTracer(AddressAnalysis &analysis, Value root)
      : analysis(analysis), graph(analysis.graph), root(root) {}

  HiddenUses trace(Operation *op, bool yieldsAddress) {
    if (isa<CallOpInterface>(op))
      found.users.push_back(op);
    if (Value tag = getTagOfStart(op))
      visitWaits(op, tag);
    for (Value result : op->getResults())
      if (!isBuffer(result) && (yieldsAddress || isOpaque(result.getType())))
        derived.insert(result);
    for (size_t next = 0; next < derived.size() && !found.escapes; ++next) {
      Value value = derived[next];
      if (isBuffer(value))
        found.buffers.push_back(value);
      else
        for (OpOperand &use : value.getUses())
          visitUse(use);
      found.escapes |= derived.size() > maxDerivedValues;
    }
    if (!found.users.empty())
      addExits(op);
    return std::move(found);
  }

private:
  bool dominates(Operation *op) const {
    return graph.getDominance().properlyDominates(root, op);
  }

  void visitWaits(Operation *start, Value tag) {
    for (Operation *wait : analysis.getWaits(tag))
      if (dominates(wait))
        found.users.push_back(wait);
    if (found.users.empty())
      keepForFunction(start);
  }

  /// A buffer that is made once per call can last until the call ends.
  void keepForFunction(Operation *user) {
    found.users.push_back(user);
    found.escapes |= !graph.isPaired(0, graph.getDefinition(root));
  }

  void deriveLike(Value value, ValueRange candidates) {
    for (Value candidate : candidates)
      if (candidate.getType() == value.getType() ||
          isAsyncHandle(candidate.getType()))
        derived.insert(candidate);
  }

  void visitTerminator(Operation *op, Value value) {
    for (Block *successor : op->getSuccessors()) {
      found.escapes |= !dominates(&successor->front());
      deriveLike(value, successor->getArguments());
    }
    Operation *parent = op->getParentOp();
    if (op->getNumSuccessors() != 0)
      return;
    if (isa<FunctionOpInterface>(parent)) {
      found.isReturned = true;
      return;
    }
    found.escapes |= !dominates(parent);
    deriveLike(value, parent->getResults());
    for (Region &region : parent->getRegions())
      deriveLike(value, region.getArguments());
  }

  void visitUse(OpOperand &use) {
    Operation *user = use.getOwner();
    if (!graph.contains(user))
      return;
    if (Value target = getStoreTarget(use)) {
      target = getRoot(target);
      found.escapes |=
          !isFreshAllocation(target) && !target.getDefiningOp<LLVM::AllocaOp>();
      return keepForFunction(user);
    }
    if (!isa_and_present<arith::ArithDialect>(user->getDialect()) ||
        !isPlainData(use.get().getType()))
      found.users.push_back(user);
    if (user->hasTrait<OpTrait::IsTerminator>())
      return visitTerminator(user, use.get());
    for (Value result : user->getResults())
      if (keepsAddress(result, use.get()))
        derived.insert(result);
    for (Region &region : user->getRegions())
      deriveLike(use.get(), region.getArguments());
  }

  /// What got the address may use it again, so the buffer lasts for its region.
  void addExits(Operation *op) {
    found.users.push_back(&op->getBlock()->back());
    found.users.push_back(&root.getParentBlock()->back());
    for (Operation *exit : analysis.getExits(root.getParentRegion()))
      if (dominates(exit))
        found.users.push_back(exit);
  }

  AddressAnalysis &analysis;
  const FlowGraph &graph;
  Value root;
  SetVector<Value> derived;
  HiddenUses found;
};

HiddenUses AddressAnalysis::findHiddenUses(Operation *op, bool yieldsAddress,
                                           Value root) {
  return AddressTracer(*this, root).trace(op, yieldsAddress);
}

} // namespace tenure
