#include "Polyhedral/Model.h"

#include "Analysis/AddressRange.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

namespace tenure::nest {

int64_t Array::getElementBytes() const {
  return tenure::getElementBytes(elementType).value_or(cacheLineBytes);
}

SmallVector<int, 4> Step::getInputs() const {
  SmallVector<int, 4> inputs(operands.begin(), operands.end());
  llvm::copy_if(access.addends, std::back_inserter(inputs),
                [](int addend) { return addend >= 0; });
  return inputs;
}

int Statement::addStep(Step step) {
  constexpr size_t searched = 128;
  for (const Step &known : ArrayRef(steps).take_back(searched))
    if (known == step)
      return &known - steps.data();
  steps.push_back(std::move(step));
  return steps.size() - 1;
}

void Statement::prune() {
  auto forEachRoot = [&](function_ref<void(int &)> visit) {
    llvm::for_each(operands, visit);
    for (Access &write : writes)
      llvm::for_each(write.addends, visit);
  };
  SmallVector<bool> isUsed(steps.size());
  forEachRoot([&](int &root) {
    if (root >= 0)
      isUsed[root] = true;
  });
  for (int position = steps.size() - 1; position >= 0; --position)
    if (isUsed[position])
      for (int input : steps[position].getInputs())
        isUsed[input] = true;

  SmallVector<int> newPosition(steps.size());
  auto renumber = [&](int &step) { step = step < 0 ? -1 : newPosition[step]; };
  std::vector<Step> kept;
  for (auto [position, step] : llvm::enumerate(steps)) {
    if (!isUsed[position])
      continue;
    llvm::for_each(step.operands, renumber);
    llvm::for_each(step.access.addends, renumber);
    newPosition[position] = kept.size();
    kept.push_back(std::move(step));
  }
  steps = std::move(kept);
  forEachRoot(renumber);
}

void Statement::forEachAccess(function_ref<void(Access &, bool)> visit) {
  for (Step &step : steps)
    if (step.kind == Step::Kind::Load)
      visit(step.access, false);
  for (Access &read : reads)
    visit(read, false);
  for (Access &write : writes)
    visit(write, true);
}

void Statement::forEachAccess(
    function_ref<void(const Access &, bool)> visit) const {
  const_cast<Statement *>(this)->forEachAccess(
      [&](Access &access, bool isWrite) { visit(access, isWrite); });
}

Loop::Loop(VarId var, Expr lower, Expr upper, Location location)
    : var(var), lower(std::move(lower)), upper(std::move(upper)),
      location(location) {}

bool Loop::hasInnerLoop() const {
  return llvm::any_of(body, [](const Node &node) { return node.asLoop(); });
}

Model::Model(Block &block) : block(block) {
  Location location = block.getParentOp()->getLoc();
  addArray({NoneType::get(location.getContext()), location});
}

ArrayId Model::addArray(Array array) {
  array.overlapClass = arrays.size();
  arrays.push_back(std::move(array));
  return arrays.size() - 1;
}

ArrayId Model::addRegister(Type type, Location location) {
  return addArray({.elementType = type, .location = location, .isLocal = true});
}

ArrayId Model::addLike(ArrayId array) {
  Array copy = arrays[array];
  copy.buffer = nullptr;
  return addArray(std::move(copy));
}

void Model::retireBuffer(ArrayId array) {
  assert(arrays[array].isLocal && "others may still use the buffer");
  if (Value buffer = std::exchange(arrays[array].buffer, nullptr))
    retiredBuffers.push_back(buffer);
}

bool Model::mayOverlap(ArrayId first, ArrayId second) {
  const Array &a = arrays[first], &b = arrays[second];
  if (first == worldArray || second == worldArray)
    return a.isShared || b.isShared;
  return a.overlapClass == b.overlapClass &&
         overlap.mayOverlap(a.buffer, b.buffer);
}

} // namespace tenure::nest
