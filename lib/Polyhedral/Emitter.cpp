#include "Polyhedral/Emitter.h"

#include "Dialect/Marks.h"
#include "Polyhedral/Tree.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tenure::nest {

Emitter::Emitter(Model &model, bool preferAffine)
    : model(model), builder(model.block.back().getLoc(), &model.block.back()),
      indices(model.space, builder, replacements), preferAffine(preferAffine) {}

/// The arrays that `node` needs from the top level, and that we have to create.
static SmallVector<ArrayId> getCreatedArrays(const Model &model,
                                             const Node &node) {
  llvm::SmallSetVector<ArrayId, 8> arrays;
  if (!node.isFixed())
    for (const Site &site : getSites(node))
      if (const Array &array = model.arrays[site.access->array];
          array.isLocal && !array.buffer)
        arrays.insert(site.access->array);
  return llvm::to_vector(arrays);
}

void Emitter::rewriteBlock() {
  std::vector<SmallVector<ArrayId>> needs;
  llvm::DenseMap<ArrayId, const Node *> lastUser;
  for (const Node &node : model.nodes) {
    needs.push_back(getCreatedArrays(model, node));
    for (ArrayId array : needs.back())
      lastUser[array] = &node;
  }
  llvm::DenseSet<Operation *> kept;
  Operation *end = &model.block.back();
  for (auto [node, arrays] : llvm::zip(model.nodes, needs)) {
    if (node.origin && arrays.empty()) {
      node.origin->moveBefore(end);
      kept.insert(node.origin);
      continue;
    }
    builder.setLoc(node.getLocation());
    indices.startNest(model, node, preferAffine);
    for (ArrayId array : arrays)
      if (!storage.contains(array) && !registers.contains(array))
        allocate(array);
    emitTopLevel(node);
    for (ArrayId array : arrays)
      if (lastUser[array] == &node)
        release(array);
  }
  eraseReplacedOps(kept);
}

/// Erases a dead allocation with its views, frees and size queries.
static void eraseBuffer(Value buffer) {
  Operation *allocation = buffer.getDefiningOp();
  while (!buffer.use_empty()) {
    Operation *user = *buffer.user_begin();
    if (auto dim = dyn_cast<memref::DimOp>(user)) {
      auto type = cast<MemRefType>(buffer.getType());
      int64_t position = *dim.getConstantIndex();
      OpBuilder builder(dim);
      dim.replaceAllUsesWith(
          type.isDynamicDim(position)
              ? allocation->getOperand(type.getDynamicDimIndex(position))
              : arith::ConstantIndexOp::create(builder, dim.getLoc(),
                                               type.getDimSize(position)));
      user->erase();
    } else if (user->getNumResults()) {
      eraseBuffer(user->getResult(0));
    } else {
      user->erase();
    }
  }
  allocation->erase();
}

void Emitter::eraseReplacedOps(const llvm::DenseSet<Operation *> &kept) {
  for (Operation *op : model.sources)
    for (Value result : op->getResults())
      result.replaceAllUsesWith(replacements.lookup(result));
  for (Operation *op : model.sources)
    if (!kept.contains(op))
      op->erase();
  llvm::for_each(model.retiredBuffers, eraseBuffer);
  for (Operation *poison : poisons)
    if (poison->use_empty())
      poison->erase();
}

Value Emitter::createPoison(Type type) {
  poisons.push_back(ub::PoisonOp::create(builder, type));
  return poisons.back()->getResult(0);
}

SmallVector<Value> Emitter::createUndefined(ArrayId holder) {
  return {createPoison(model.arrays[holder].elementType)};
}

void Emitter::allocate(ArrayId id, int64_t lanes) {
  const Array &array = model.arrays[id];
  if (array.isRegister()) {
    registers[id] = createUndefined(id);
    return;
  }
  SmallVector<int64_t> shape;
  SmallVector<Value> sizes;
  for (const Expr &wanted : array.shape) {
    // A size need not make sense where the loop that it came from does not run.
    Expr size = model.space.max(wanted, 0);
    shape.push_back(size.isConstant() ? size.getConstant()
                                      : ShapedType::kDynamic);
    if (!size.isConstant())
      sizes.push_back(indices.emit(size));
  }
  if (lanes > 0)
    shape.push_back(lanes);
  auto type =
      MemRefType::get(shape, array.elementType, AffineMap(), array.memorySpace);
  auto allocation =
      memref::AllocOp::create(builder, array.location, type, sizes,
                              builder.getI64IntegerAttr(cacheLineBytes));
  if (array.isWindow)
    allocation->setAttr(windowAttrName, builder.getUnitAttr());
  storage[id] = allocation;
}

void Emitter::release(ArrayId array) {
  if (Value memory = storage.lookup(array);
      memory && model.arrays[array].needsFree)
    memref::DeallocOp::create(builder, memory);
  storage.erase(array);
  registers.erase(array);
}

Value Emitter::getStorage(ArrayId array) {
  return storage.lookup_or(array, model.arrays[array].buffer);
}

SmallVector<ArrayId> Emitter::getCarried(ArrayRef<Node> nodes,
                                         ArrayRef<ArrayId> except) {
  llvm::SmallSetVector<ArrayId, 4> carried;
  for (const Node &node : nodes)
    forEachAccess(node, [&](const Access &access, bool isWrite) {
      if (isWrite && registers.contains(access.array) &&
          !llvm::is_contained(except, access.array))
        carried.insert(access.array);
    });
  return llvm::to_vector(carried);
}

SmallVector<Value> Emitter::getValues(ArrayRef<ArrayId> holders) {
  SmallVector<Value> values;
  for (ArrayId holder : holders)
    llvm::append_range(values, registers[holder]);
  return values;
}

void Emitter::setValues(ArrayRef<ArrayId> holders, ValueRange values) {
  auto next = values.begin();
  for (ArrayId holder : holders)
    for (Value &value : registers[holder])
      value = *next++;
}

/// Fills `block` by calling `fill`, and ends it with a yield of what that
/// gives.
static void fillBlock(ImplicitLocOpBuilder &builder, Block &block,
                      function_ref<SmallVector<Value>()> fill) {
  OpBuilder::InsertionGuard guard(builder);
  block.clear();
  builder.setInsertionPointToEnd(&block);
  SmallVector<Value> results = fill();
  if (isa<affine::AffineDialect>(block.getParentOp()->getDialect()))
    affine::AffineYieldOp::create(builder, results);
  else
    scf::YieldOp::create(builder, results);
}

void Emitter::emitRange(const Loop &loop, const Expr &lower, const Expr &upper,
                        int64_t step, function_ref<void()> emitTrip) {
  SmallVector<ArrayId> carried = getCarried(loop.body, loop.locals);
  builder.setLoc(loop.location);
  Operation *op = indices.createLoop(lower, upper, step, getValues(carried));
  Block &body = op->getRegion(0).front();
  fillBlock(builder, body, [&] {
    IndexEmitter::Scope scope(indices);
    indices.bind(loop.var, body.getArgument(0));
    setValues(carried, body.getArguments().drop_front());
    forgetLoads();
    emitTrip();
    return getValues(carried);
  });
  setValues(carried, op->getResults());
  forgetLoads();
  if (loop.warmUp && preferAffine)
    op->setAttr(warmUpAttrName, builder.getI64IntegerAttr(loop.warmUp));
}

void Emitter::emitLoop(const Loop &loop) {
  emitRange(loop, loop.lower, loop.upper, 1, [&] { emitBody(loop); });
}

void Emitter::emitBody(const Loop &loop) {
  auto owned = llvm::filter_to_vector(
      loop.locals, [&](ArrayId array) { return !storage.contains(array); });
  for (ArrayId array : owned)
    allocate(array);
  emitNodes(loop.body);
  for (ArrayId array : owned)
    release(array);
}

void Emitter::emitNodes(ArrayRef<Node> nodes) {
  while (!nodes.empty()) {
    ArrayRef<Node> run = nodes.take_while(
        [&](const Node &node) { return node.guards == nodes.front().guards; });
    nodes = nodes.drop_front(run.size());
    if (!run.front().guards.empty())
      emitGuarded(run);
    else
      for (const Node &node : run)
        emitUnguarded(node);
  }
}

void Emitter::emitUnguarded(const Node &node) {
  builder.setLoc(node.getLocation());
  if (const Loop *loop = node.asLoop())
    emitLoop(*loop);
  else
    emitStatement(*node.asStatement());
}

void Emitter::emitGuarded(ArrayRef<Node> nodes) {
  SmallVector<ArrayId> carried = getCarried(nodes, {});
  SmallVector<Value> before = getValues(carried);
  Operation *op =
      indices.createBranch(nodes.front().guards, ValueRange(before).getTypes());
  fillBlock(builder, op->getRegion(0).front(), [&] {
    IndexEmitter::Scope scope(indices);
    for (const Node &node : nodes)
      emitUnguarded(node);
    return getValues(carried);
  });
  if (!before.empty())
    fillBlock(builder, op->getRegion(1).front(), [&] { return before; });
  setValues(carried, op->getResults());
  forgetLoads();
}

Value Emitter::emitCompute(const Step &step, ValueRange operands) {
  Operation *copy = builder.insert(step.getOp()->cloneWithoutRegions());
  copy->setOperands(operands);
  return copy->getResult(cast<OpResult>(step.value).getResultNumber());
}

/// Stores `stored`, or without it loads a value of `type`.
Value Emitter::emitAccess(const Access &access, ArrayRef<Value> values,
                          Type type, Value stored) {
  if (model.arrays[access.array].isRegister()) {
    Value &held = registers[access.array].front();
    return held = stored ? stored : held;
  }
  Value memref = getStorage(access.array);
  bool isWide = type != model.arrays[access.array].elementType;
  if (indices.isAffine() && access.isAffine()) {
    auto [map, operands] = indices.createMap(access.subscripts);
    if (stored && isWide)
      affine::AffineVectorStoreOp::create(builder, stored, memref, map,
                                          operands);
    else if (stored)
      affine::AffineStoreOp::create(builder, stored, memref, map, operands);
    else if (isWide)
      return affine::AffineVectorLoadOp::create(builder, cast<VectorType>(type),
                                                memref, map, operands);
    else
      return affine::AffineLoadOp::create(builder, memref, map, operands);
    return stored;
  }
  SmallVector<Value> position;
  for (const Expr &subscript : access.subscripts)
    position.push_back(indices.emit(subscript));
  for (auto [index, addend] : llvm::zip(position, access.addends))
    if (addend >= 0)
      index = builder.createOrFold<arith::AddIOp>(values[addend], index);
  if (stored && isWide)
    vector::StoreOp::create(builder, stored, memref, position);
  else if (stored)
    memref::StoreOp::create(builder, stored, memref, position);
  else if (isWide)
    return vector::LoadOp::create(builder, cast<VectorType>(type), memref,
                                  position);
  else
    return memref::LoadOp::create(builder, memref, position);
  return stored;
}

void Emitter::emitStatement(const Statement &statement) {
  SmallVector<Value> values;
  auto gather = [&](ArrayRef<int> steps) {
    return llvm::map_to_vector(steps, [&](int step) { return values[step]; });
  };
  for (const Step &step : statement.steps) {
    if (step.kind == Step::Kind::Outer)
      values.push_back(replacements.lookupOrDefault(step.value));
    else if (step.kind == Step::Kind::Index)
      values.push_back(indices.emit(step.getIndex()));
    else if (step.kind == Step::Kind::Load)
      values.push_back(emitAccess(step.access, values, step.type));
    else
      values.push_back(emitCompute(step, gather(step.operands)));
  }
  SmallVector<Value> operands = gather(statement.operands);
  if (statement.isStore()) {
    emitAccess(statement.getTarget(), values, operands[0].getType(),
               operands[0]);
  } else if (statement.kind == Statement::Kind::Export) {
    replacements.map(statement.values[0], operands[0]);
  } else {
    IRMapping inputs;
    inputs.map(statement.values, operands);
    Operation *copy = builder.clone(*statement.op, inputs);
    for (auto [result, write] : llvm::zip(copy->getResults(), statement.writes))
      registers[write.array] = {result};
  }
}

} // namespace tenure::nest
