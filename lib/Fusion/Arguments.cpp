#include "Fusion/Arguments.h"

#include "Analysis/AddressRange.h"
#include "Analysis/Overlap.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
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

static Value createRangeTest(ImplicitLocOpBuilder &builder, Block &entry,
                             ArrayRef<Pair> pairs) {
  llvm::DenseMap<unsigned, AddressRange> ranges;
  auto getRange = [&](unsigned position) {
    if (!ranges.contains(position))
      ranges[position] =
          createAddressRange(builder, entry.getArgument(position));
    return ranges[position];
  };
  Value allApart;
  for (auto [first, second] : pairs) {
    AddressRange range = getRange(first);
    Value apart = createAreApart(builder, range, getRange(second));
    allApart =
        allApart ? arith::AndIOp::create(builder, allApart, apart) : apart;
  }
  return allApart;
}

/// Returns the version for distinct arguments.
static func::FuncOp createVersions(func::FuncOp function, ArrayRef<Pair> pairs,
                                   SymbolTable &symbols) {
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
  plain->setAttr(plainAttrName, UnitAttr::get(function.getContext()));

  function.eraseBody();
  Block &entry = *function.addEntryBlock();
  auto builder = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &entry);
  auto call = [&](func::FuncOp version) {
    return [&, version](OpBuilder &inner, Location location) {
      auto results =
          func::CallOp::create(inner, location, version, entry.getArguments());
      scf::YieldOp::create(inner, location, results.getResults());
    };
  };
  auto choice = scf::IfOp::create(
      builder, createRangeTest(builder, entry, pairs), call(fast), call(plain));
  func::ReturnOp::create(builder, choice.getResults());
  return fast;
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
    if (SmallVector<Pair> pairs =
            function ? getDoubtfulPairs(function) : SmallVector<Pair>();
        !pairs.empty()) {
      DictionaryAttr attributes = function->getAttrDictionary();
      markDistinct(function);
      double hoped = gain(any);
      function->setAttrs(attributes);
      if (!attributes.contains(function.getArgAttrsAttrName()))
        function.removeArgAttrsAttr();
      if (hoped > gain(any)) {
        reportDone(stage, function.getLoc(), "range-test",
                   "arguments may overlap, so a test on entry picks between "
                   "the optimised version and a plain one");
        any = createVersions(function, pairs, symbols);
      }
    }
    optimize(any);
  }
}

} // namespace tenure
