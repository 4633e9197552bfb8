#include "Fusion/Arguments.h"

#include "Analysis/AddressRange.h"
#include "Analysis/Overlap.h"
#include "Dialect/Marks.h"
#include "Polyhedral/Read.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

/// The test compares pairs, so it is not made for more buffers than this.
static constexpr size_t maxArguments = 64;

using Pair = std::pair<unsigned, unsigned>;

/// The arguments whose address range can be computed.
static SmallVector<unsigned> getTestable(func::FuncOp function) {
  SmallVector<unsigned> testable;
  for (BlockArgument argument : function.getArguments())
    if (hasAddressRange(argument.getType()))
      testable.push_back(argument.getArgNumber());
  if (testable.size() > maxArguments)
    testable.clear();
  return testable;
}

/// The pairs of testable arguments whose overlap is possible and would matter.
static SmallVector<Pair> getDoubtfulPairs(func::FuncOp function) {
  SmallVector<unsigned> testable = getTestable(function);
  auto isRead = llvm::map_to_vector(testable, [&](unsigned position) {
    return isOnlyRead(function.getArgument(position));
  });
  OverlapAnalysis overlap;
  SmallVector<Pair> pairs;
  for (size_t second = 0; second < testable.size(); ++second)
    for (size_t first = 0; first < second; ++first)
      if (!(isRead[first] && isRead[second]) &&
          overlap.mayOverlap(function.getArgument(testable[first]),
                             function.getArgument(testable[second])))
        pairs.emplace_back(testable[first], testable[second]);
  return pairs;
}

static void markDistinct(func::FuncOp function) {
  for (unsigned position : getTestable(function))
    function.setArgAttr(position, distinctAttrName,
                        UnitAttr::get(function.getContext()));
}

static void learnFromCalls(ModuleOp module) {
  SmallVector<func::FuncOp> doubtful;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPrivate() && !function.isExternal() &&
        !function->hasAttr("llvm.emit_c_interface") &&
        !getDoubtfulPairs(function).empty())
      doubtful.push_back(function);
  if (doubtful.empty())
    return;
  // Unknown ops may hide uses, and then the map below would not be complete.
  if (!SymbolTable::getSymbolUses(&module.getBodyRegion()))
    return;
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  OverlapAnalysis overlap;
  // Callers usually stand after their callees, and what is learnt flows down.
  for (func::FuncOp function : llvm::reverse(doubtful)) {
    SmallVector<Pair> pairs = getDoubtfulPairs(function);
    ArrayRef<Operation *> calls = users.getUsers(function);
    if (!calls.empty() && llvm::all_of(calls, [&](Operation *call) {
          return isa<func::CallOp>(call) &&
                 llvm::none_of(pairs, [&](Pair pair) {
                   return overlap.mayOverlap(call->getOperand(pair.first),
                                             call->getOperand(pair.second));
                 });
        }))
      markDistinct(function);
  }
}

/// `type` with elements that are adjacent, if its last stride is not known.
static Type tighten(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  auto layout =
      memref ? dyn_cast<StridedLayoutAttr>(memref.getLayout()) : nullptr;
  if (!layout || memref.getRank() == 0 ||
      !ShapedType::isDynamic(layout.getStrides().back()))
    return type;
  SmallVector<int64_t> strides(layout.getStrides());
  strides.back() = 1;
  return MemRefType(MemRefType::Builder(memref).setLayout(
      StridedLayoutAttr::get(type.getContext(), layout.getOffset(), strides)));
}

/// Gives `function` the argument types `inputs`, which cast to its own.
static void retype(func::FuncOp function, TypeRange inputs) {
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (auto [argument, type] : llvm::zip(function.getArguments(), inputs)) {
    Type old = argument.getType();
    if (old == type)
      continue;
    argument.setType(type);
    auto loose =
        memref::CastOp::create(builder, argument.getLoc(), old, argument);
    argument.replaceAllUsesExcept(loose, loose);
  }
  function.setType(builder.getFunctionType(inputs, function.getResultTypes()));
}

/// Whether the `pairs` are apart and the arguments have the types `inputs`.
static Value createEntryTest(ImplicitLocOpBuilder &builder, Block &entry,
                             ArrayRef<Pair> pairs, TypeRange inputs) {
  llvm::DenseMap<unsigned, AddressRange> ranges;
  auto getRange = [&](unsigned position) {
    if (!ranges.contains(position))
      ranges[position] =
          createAddressRange(builder, entry.getArgument(position));
    return ranges[position];
  };
  Value all = arith::ConstantIntOp::create(builder, 1, 1);
  for (auto [first, second] : pairs) {
    AddressRange range = getRange(first);
    all = builder.createOrFold<arith::AndIOp>(
        createAreApart(builder, range, getRange(second)), all);
  }
  for (auto [argument, type] : llvm::zip(entry.getArguments(), inputs)) {
    if (argument.getType() == type)
      continue;
    Value stride = memref::ExtractStridedMetadataOp::create(builder, argument)
                       .getStrides()
                       .back();
    Value isUnit =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, stride,
                              arith::ConstantIndexOp::create(builder, 1));
    all = builder.createOrFold<arith::AndIOp>(isUnit, all);
  }
  return all;
}

/// Returns the version for distinct arguments.
static func::FuncOp createVersions(func::FuncOp function, ArrayRef<Pair> pairs,
                                   TypeRange inputs, SymbolTable &symbols) {
  auto createVersion = [&](StringRef suffix) {
    func::FuncOp version = function.clone();
    version.setName((function.getName() + suffix).str());
    version.setPrivate();
    version->removeAttr("llvm.emit_c_interface");
    symbols.insert(version, function->getIterator());
    return version;
  };
  func::FuncOp fast = createVersion(".distinct"),
               plain = createVersion(".overlapping");
  markDistinct(fast);
  retype(fast, inputs);
  plain->setAttr(plainAttrName, UnitAttr::get(function.getContext()));

  function.eraseBody();
  Block &entry = *function.addEntryBlock();
  auto builder = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &entry);
  auto call = [&](func::FuncOp version) {
    return [&, version](OpBuilder &inner, Location location) mutable {
      SmallVector<Value> operands(entry.getArguments());
      for (auto [operand, type] :
           llvm::zip(operands, version.getArgumentTypes()))
        if (operand.getType() != type)
          operand = memref::CastOp::create(inner, location, type, operand);
      auto results = func::CallOp::create(inner, location, version, operands);
      scf::YieldOp::create(inner, location, results.getResults());
    };
  };
  auto choice =
      scf::IfOp::create(builder, createEntryTest(builder, entry, pairs, inputs),
                        call(fast), call(plain));
  func::ReturnOp::create(builder, choice.getResults());
  return fast;
}

/// Returns the function to optimise.
static func::FuncOp
splitIfItPays(func::FuncOp function, Stage stage,
              function_ref<double(FunctionOpInterface)> gain,
              SymbolTable &symbols) {
  SmallVector<Pair> pairs = getDoubtfulPairs(function);
  SmallVector<Type> inputs(function.getArgumentTypes());
  // Only vectors gain from adjacent elements, and only where there are loops.
  if (stage == Stage::Schedule && function
                                      .walk([](Operation *op) {
                                        return nest::isNestKind(op)
                                                   ? WalkResult::interrupt()
                                                   : WalkResult::advance();
                                      })
                                      .wasInterrupted())
    llvm::transform(inputs, inputs.begin(), tighten);
  if (llvm::equal(inputs, function.getArgumentTypes())) {
    if (pairs.empty())
      return function;
    ArrayAttr marks = function.getArgAttrsAttr();
    markDistinct(function);
    double hoped = gain(function);
    if (marks)
      function.setArgAttrsAttr(marks);
    else
      function.removeArgAttrsAttr();
    if (hoped <= gain(function))
      return function;
  }
  reportDone(stage, function.getLoc(), "range-test",
             "arguments may overlap or be strided, so a test on entry picks "
             "between the optimised version and a plain one");
  return createVersions(function, pairs, inputs, symbols);
}

void optimizeFunctions(ModuleOp module, Stage stage,
                       function_ref<double(FunctionOpInterface)> gain,
                       function_ref<void(FunctionOpInterface)> optimize) {
  for (ModuleOp inner : module.getOps<ModuleOp>())
    optimizeFunctions(inner, stage, gain, optimize);
  learnFromCalls(module);
  SymbolTable symbols(module);
  for (FunctionOpInterface any :
       llvm::to_vector(module.getOps<FunctionOpInterface>())) {
    auto function = dyn_cast<func::FuncOp>(any.getOperation());
    if (any.isExternal() || any->hasAttr(plainAttrName) ||
        !llvm::is_contained({"func", "async"},
                            any->getName().getDialectNamespace()))
      continue;
    if (function)
      any = splitIfItPays(function, stage, gain, symbols);
    optimize(any);
  }
}

} // namespace tenure
